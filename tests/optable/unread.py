"""Finds, in the source of `paddle`, the parameters that a function never reads.

Keeping one on `self` counts as reading it only if something other than the printed form reads that attribute.
"""

import ast
import collections
import pathlib

PRINTING = {"extra_repr", "__repr__", "__str__"}
EXEMPT = {"self", "cls", "name"}  # Paddle's `name` only labels an operator


def _definitions(node, prefix="", owner=None):
    """Each function below `node`, with its dotted name and the name of its class."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.FunctionDef):
            yield prefix + child.name, child, owner
            yield from _definitions(child, f"{prefix}{child.name}.", owner)
        elif isinstance(child, ast.ClassDef):
            yield from _definitions(child, f"{prefix}{child.name}.", child.name)
        else:
            yield from _definitions(child, prefix, owner)


def _is_on_self(node):
    return isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "self"


class Attributes:
    """Which attributes are read, and by which classes."""

    def __init__(self, trees):
        self.by_class, self.by_anyone, self.bases = collections.defaultdict(set), set(), collections.defaultdict(set)
        for tree in trees:
            for node in ast.walk(tree):
                if isinstance(node, ast.ClassDef):
                    self.bases[node.name] |= {ast.unparse(base).rpartition(".")[2] for base in node.bases}
            for _, function, owner in _definitions(tree):
                if function.name not in PRINTING:
                    for node in ast.walk(function):
                        self._note(node, owner)

    def _note(self, node, owner):
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
            (self.by_class[owner] if owner and _is_on_self(node) else self.by_anyone).add(node.attr)
        elif isinstance(node, ast.Call) and ast.unparse(node.func) in ("getattr", "self._numbers"):
            names = [each.value for each in node.args if isinstance(each, ast.Constant)]
            self.by_anyone.update(names if isinstance(node.func, ast.Name) else ())
            self.by_class[owner].update(f"_{name}" for name in names)  # an optimizer's settings

    def _lineage(self, name):
        return {name}.union(*[self._lineage(base) for base in self.bases.get(name, set()) - {name}])

    def is_read(self, owner, attribute):
        readers = [name for name, read in self.by_class.items() if attribute in read]
        return attribute in self.by_anyone or any(
            name in self._lineage(owner) or owner in self._lineage(name) for name in readers
        )


def _only_kept(function, owner, attributes):
    """The names in `function` whose value goes to an attribute that nothing reads."""
    for node in ast.walk(function):
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value is not None:
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            paired = isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple)
            for place, value in zip(target.elts, node.value.elts) if paired else [(target, node.value)]:
                if isinstance(value, ast.Call) and ast.unparse(value.func) in ("bool", "int", "float", "list", "tuple"):
                    value = value.args[0] if value.args else value
                if _is_on_self(place) and not attributes.is_read(owner, place.attr):
                    yield value


def _unread(function, owner, attributes, tree):
    body = function.body[ast.get_docstring(function) is not None :]
    is_declaration = any(ast.unparse(each).endswith(("overload", "abstractmethod")) for each in function.decorator_list)
    if is_declaration or (len(body) == 1 and ast.unparse(body[0]).startswith(("raise ", "_refuse(", "..."))):
        return []
    kept = set(_only_kept(function, owner, attributes))
    names = [node for statement in body for node in ast.walk(statement) if isinstance(node, ast.Name)]
    read = {node.id for node in names if isinstance(node.ctx, ast.Load) and node not in kept}
    if "locals" in read:  # they travel in a dict, and are read by their names in quotes
        read |= {node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)}
    parameters = [node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)]
    return [name for name in parameters if name not in read | EXEMPT and name[0] != "_"]


def unread_parameters(trees):
    """`module.function(parameter)` for each one, given the syntax tree of each module by its name.

    Private methods are left out, since a base class sets their signature, and so are Python's own protocols.
    """
    attributes = Attributes(trees.values())
    return {
        f"{module}.{path}({parameter})"
        for module, tree in trees.items()
        for path, function, owner in _definitions(tree)
        if function.name in ("__init__", "__call__", "__array__")
        or not function.name.startswith("__" if owner is None else "_")
        for parameter in _unread(function, owner, attributes, tree)
    }


def modules_in(folder: pathlib.Path):
    return {
        ".".join(path.relative_to(folder).with_suffix("").parts).removesuffix(".__init__"): ast.parse(path.read_bytes())
        for path in sorted(folder.rglob("*.py"))
    }
