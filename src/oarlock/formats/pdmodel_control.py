"""Turns a `.pdmodel`'s control flow, whose blocks overwrite outer variables, into `if` and `while` with results."""

from __future__ import annotations

from oarlock.formats.program import Operator, StoredBlock

_CONDITIONAL = ("conditional_block", "conditional_block_infer")


def structured(operators: list[Operator], outer: set[str]) -> list[Operator]:
    """Rewrite `operators`, which start with the keys `outer` set."""
    defined = set(outer)
    pending = operators[::-1]
    done: list[Operator] = []
    while pending:
        operator = pending.pop()
        if operator.kind in _CONDITIONAL:
            operator = _as_if(operator, done, pending, defined)
        elif operator.kind == "while":
            operator = _as_while(operator, pending, defined)
        elif operator.kind == "write_to_array":  # it changes the array that it names as its output
            operator.inputs["Array"] = operator.outputs.get("Out", [])
        done.append(operator)
        defined.update(operator.writes())
    return done


def _only(operator: Operator, slot: str) -> str:
    keys = operator.inputs.get(slot, [])
    if len(keys) != 1:
        raise ValueError(f"{operator.kind!r} needs one {slot}, and has {len(keys)}")
    return keys[0]


def _body(operator: Operator, defined: set[str]) -> StoredBlock:
    if len(operator.blocks) != 1:
        raise ValueError(f"{operator.kind!r} needs one block, and has {len(operator.blocks)}")
    return StoredBlock(structured(operator.blocks[0].operators, defined))


def _written(*blocks: StoredBlock) -> list[str]:
    return list(dict.fromkeys(key for block in blocks for operator in block.operators for key in operator.writes()))


def _take(pending: list[Operator], kinds: tuple[str, ...], slot: str, keys: list[str]) -> Operator | None:
    """Remove and return the next operator if it is of one of `kinds` and reads `keys` at `slot`."""
    if pending and pending[-1].kind in kinds and pending[-1].inputs.get(slot) == keys:
        return pending.pop()
    return None


def _masks(condition: str, pending: list[Operator]) -> list[list[str]]:
    return [step.writes() for step in pending if step.kind == "cast" and step.inputs.get("X") == [condition]]


def _is_tested(condition: str, pending: list[Operator]) -> bool:
    """Whether `condition` is that of an `if` itself, and not the negation made for an `else`."""
    negated = bool(pending) and pending[-1].kind == "logical_not" and pending[-1].inputs.get("X") == [condition]
    return negated or bool(_masks(condition, pending))


def _as_if(first: Operator, done: list[Operator], pending: list[Operator], defined: set[str]) -> Operator:
    """Join a block, the block on its negated condition, and the `select_input`s that choose among their results."""
    condition = _only(first, "Cond")
    if not first.attrs.get("is_scalar_condition", True):
        raise ValueError(f"{first.kind!r} is not supported with is_scalar_condition=False")
    then, otherwise = _body(first, defined), StoredBlock([])
    if (
        done
        and done[-1].kind == "logical_not"
        and done[-1].writes() == [condition]
        and not _is_tested(condition, pending)
    ):
        condition, then, otherwise = _only(done[-1], "X"), otherwise, then  # the export has dropped the first block
    elif negation := _take(pending, ("logical_not",), "X", [condition]):
        if second := _take(pending, _CONDITIONAL, "Cond", negation.writes()):
            otherwise = _body(second, defined)
        pending.append(negation)

    in_both = set(_written(then)) & set(_written(otherwise))
    choices = {key: (key, key) for key in _written(then, otherwise) if key in defined or key in in_both}
    masks = _masks(condition, pending)
    branch_only = set(_written(then, otherwise)) - set(choices)
    moved = set()
    later: dict[str, Operator] = {}  # what makes each value between the blocks and the choice
    for step in pending[::-1]:
        reads = step.reads()
        if step.kind in ("cast", "assign") and len(reads) == 1 and reads[0] in branch_only:
            # The exporter gives the two values one dtype after the blocks, though only one of them exists.
            (then if reads[0] in _written(then) else otherwise).operators.append(step)
            branch_only.update(step.writes())
            moved.add(id(step))
        elif step.kind == "select_input" and step.inputs.get("Mask") in masks and branch_only.intersection(reads):
            if len(step.inputs.get("X", [])) != 2 or len(step.writes()) != 1:
                raise ValueError("'select_input' must choose one of two values")
            for_else, for_then = step.inputs["X"]
            choices[step.writes()[0]] = for_then, for_else
            then.operators += _making(for_then, later)
            otherwise.operators += _making(for_else, later)
            moved.add(id(step))
        elif step.kind in ("cast", "assign", "fill_constant", "assign_value"):
            later.update(dict.fromkeys(set(step.writes()) - defined, step))
    pending[:] = [step for step in pending if id(step) not in moved]
    then.results = [key for key, _ in choices.values()]
    otherwise.results = [key for _, key in choices.values()]
    return Operator("if", {"0": [condition]}, {"0": list(choices)}, blocks=[then, otherwise])


def _making(key: str, makers: dict[str, Operator]) -> list[Operator]:
    """The chain of `makers` that ends in `key`."""
    chain: list[Operator] = []
    while key in makers and len(chain) < len(makers):
        chain.insert(0, makers[key])
        key = next(iter(makers[key].reads()), "")
    return chain


def _as_while(operator: Operator, pending: list[Operator], defined: set[str]) -> Operator:
    """Carry what the body overwrites, and what it sets for the operators after the loop."""
    condition = _only(operator, "Condition")
    body = _body(operator, defined)
    read_later = StoredBlock(pending).reads()
    carried = [key for key in _written(body) if key in defined or key in read_later]
    body.arguments, body.results = carried, [condition, *carried]
    return Operator("while", {"0": [condition], "1": carried}, {"0": carried}, blocks=[body])
