"""A Program: a graph that is being built, with names for its inputs and for the state that it keeps in a scope."""

from __future__ import annotations

import copy
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

import paddle
from oarlock.core.caches import BoundedCache
from oarlock.core.state import routed
from oarlock.core.tensor import Tensor, as_sequence, promise
from oarlock.ir.builder import Replay, replay
from oarlock.ir.graph import Graph, Node, Value, needed_nodes
from oarlock.ops.writing import record_write
from paddle.base.parameters import EagerParamBase
from paddle.static.recording import Context, ProgramBuilder
from paddle.static.scope import Scope, global_scope

_MAX_PLANS = 32


def is_parameter(var: Any) -> bool:
    return isinstance(var, EagerParamBase)


def is_persistable(var: Any) -> bool:
    return bool(getattr(var, "persistable", False))


def is_belong_to_optimizer(var: Any) -> bool:
    """Whether a variable is state that an optimizer made."""
    return is_persistable(var) and vars(var).get("made_by_optimizer", False)


class Operation:
    """One step of a program, to look at."""

    def __init__(self, kind: str, attrs: dict[str, Any], context: Context, source: object) -> None:
        self.type, self._attrs, self._context, self._source = kind, attrs, context, source

    def id(self) -> int:
        """A number that no other step of the program has."""
        return id(self._source)

    def name(self) -> str:
        return f"pd_op.{self.type}"

    def attrs(self) -> dict[str, Any]:
        role, device, scopes = self._context
        return {**self._attrs, "op_role": role, "op_device": device, "op_namescope": "/".join(("", *scopes, ""))}

    def attr(self, name: str) -> Any:
        return self.attrs()[name]

    def has_attr(self, name: str) -> bool:
        return name in self.attrs()

    def __repr__(self) -> str:
        return f"Operation({self.type})"


class Block:
    """A program's steps and variables. Branches and loops keep theirs inside their own step."""

    idx, parent_idx = 0, -1

    def __init__(self, program: Program) -> None:
        self.program = program

    @property
    def ops(self) -> list[Operation]:
        builder = self.program.builder
        feeds = [Operation("data", {"name": name}, Context(), x) for name, x in self.program.feeds.items()]
        fills = [Operation("set_parameter", {"name": name}, Context(), x) for name, x in self.program.initial.items()]
        return [*feeds, *fills, *(Operation(n.primitive.name, n.attrs, builder.contexts[n], n) for n in builder.nodes)]

    @property
    def vars(self) -> dict[str, Tensor]:
        return {variable.name: variable for variable in self.program.list_vars()}

    def has_var(self, name: str) -> bool:
        return self.program.find(name) is not None

    def var(self, name: str) -> Tensor:
        if (variable := self.program.find(name)) is None:
            raise ValueError(f"the program has no variable named {name!r}")
        return variable

    def create_var(self, *args: Any, **kwargs: Any) -> Tensor:
        """`static.Variable` in this block."""
        return paddle.static.Variable(self, *args, **kwargs)

    def all_parameters(self) -> list[Tensor]:
        return self.program.all_parameters()

    def __len__(self) -> int:
        return len(self.ops)


class IrMapping:
    """What stands for each variable of one program in another."""

    def __init__(self) -> None:
        self._copies: dict[Tensor, Tensor] = {}

    def add(self, original: Tensor, copied: Tensor, /) -> None:
        self._copies[original] = copied

    def has(self, original: Tensor, /) -> bool:
        return original in self._copies

    def look_up(self, original: Tensor, /) -> Tensor:
        if not self.has(original):
            raise ValueError(f"nothing stands for the variable {original.name}")
        return self._copies[original]

    def size(self) -> int:
        return len(self._copies)


class Program:
    """The calls made in static mode, to be run by an `Executor`."""

    num_blocks = 1

    def __init__(self) -> None:
        self.builder = ProgramBuilder(self.adopt)
        self.feeds: dict[str, Tensor] = {}
        self.state: dict[str, Tensor] = {}  # the persistable variables. A scope has their values, by name.
        self.initial: dict[str, Tensor] = {}  # those that this program sets, as a startup program
        self.optimizers: dict[str, Any] = {}  # by the name under which a checkpoint has their learning rate
        self.is_test = False
        self.plans: BoundedCache[Any, Any] = BoundedCache(_MAX_PLANS)
        self._random_seed = 0
        self._traced_outputs: dict[Any, Tensor] = {}  # the variables for a static function's outputs, by their values

    def adopt(self, tensor: Tensor) -> None:
        """Takes a persistable tensor for a variable, whose first value the startup program sets."""
        if not tensor.persistable:
            return
        known = self.state.setdefault(tensor.name, tensor)
        if known.spec != tensor.spec:
            raise ValueError(f"the program has a {known.spec} variable named {tensor.name!r} already")
        if self.builder.context.role == "optimize" and not is_parameter(tensor):
            tensor.made_by_optimizer = True
        if not vars(tensor).get("is_loaded"):
            default_startup_program().initial.setdefault(tensor.name, tensor)

    @classmethod
    def from_trace(cls, traced: Any) -> Program:
        """The graph of a function that `to_static` has traced whole."""
        program = cls()
        with routed(program.builder):
            inputs = [program.add_feed(x.name, x.spec, x.tracked) for x in traced.inputs] + traced.captured
            outputs = replay(traced.graph, inputs)
            for at, target in traced.graph.writes.items():
                record_write(inputs[target], outputs[at])
        program._traced_outputs = {x.ssa: own for x, own in zip(traced.outputs, outputs)}
        return program

    def packed_weights(self) -> dict[str, list[str]]:
        """Paddle's checkpoints have a recurrent layer's weights once more, end to end. Gives that name, and theirs."""
        held = {x.name: x for x in self.all_parameters()}
        listed = [x.packed_as for x in held.values() if "packed_as" in vars(x)]
        return {name: parts for name, parts in listed if held.keys() >= set(parts)}

    def add_feed(self, name: str, spec: Any, tracked: bool = False) -> Tensor:
        if name in self.feeds:
            if self.feeds[name].shape == [n if isinstance(n, int) else -1 for n in spec.dims]:
                return self.feeds[name]
            raise ValueError(f"the program has an input named {name!r} already, of another shape")
        tensor = self.feeds[name] = self.builder.input(spec, tracked)
        tensor.name, tensor.is_data, tensor.fed_as = name, True, tensor.ssa
        return tensor

    @property
    def random_seed(self) -> int:
        """Unless it is 0, running this program as a startup program seeds the random numbers with it."""
        return self._random_seed

    @random_seed.setter
    def random_seed(self, seed: int) -> None:
        if not isinstance(seed, int):
            raise ValueError(f"random_seed must be an integer, not {seed!r}")
        self._random_seed = seed

    def global_seed(self, seed: int = 0, /) -> None:
        self.random_seed = seed

    def global_block(self) -> Block:
        return Block(self)

    current_block = global_block

    def block(self, index: int) -> Block:
        return self.blocks[index]

    @property
    def blocks(self) -> list[Block]:
        return [Block(self)]

    def num_ops(self) -> int:
        return len(Block(self))

    def list_vars(self) -> list[Tensor]:
        return [*self.feeds.values(), *(self.initial | self.state).values(), *self.builder.variables]

    def find(self, name: str) -> Tensor | None:
        named = self.feeds.get(name, self.state.get(name, self.initial.get(name)))
        if named is not None:
            return named
        return next((x for x in reversed(self.builder.variables) if vars(x).get("_name") == name), None)

    def all_parameters(self) -> list[Tensor]:
        return [variable for variable in (self.initial | self.state).values() if is_parameter(variable)]

    def parameters_num(self) -> int:
        return len(self.all_parameters())

    def get_all_parameter_values(self) -> dict[str, Tensor]:
        return {parameter.name: parameter for parameter in self.all_parameters()}

    def get_parameter_value_by_name(self, name: str, /) -> Tensor:
        return Block(self).var(name)

    get_output_value_by_name = get_parameter_value_by_name

    def get_value_by_op_id(self, ids: int | Sequence[int], /) -> list[Tensor]:
        """The results of the steps that have these ids, in the program's order."""
        wanted, found = {ids} if isinstance(ids, int) else set(ids), []
        variables = {x.ssa: x for x in self.builder.variables}
        for source in [step._source for step in Block(self).ops if step.id() in wanted]:
            if isinstance(source, Tensor):
                found.append(source)
            elif isinstance(source, Node):
                found += [variables[x] if x in variables else promise(self.builder, x, x.spec) for x in source.outputs]
        if not found:
            raise ValueError(f"the program has no step with an id among {sorted(wanted)}")
        return found

    def copy_to_block(self, mapping: IrMapping, block: Block, /) -> None:
        """Appends the steps to another program, and notes each variable's copy in `mapping`. Their state is shared."""
        builder, target = self.builder, block.program
        if target is self:
            raise ValueError("a program can't be copied into itself: copy a clone of it")
        sources = {x.fed_as: target.add_feed(name, x.fed_as.spec, x.tracked) for name, x in self.feeds.items()}
        sources |= {value: x for x, value in builder.captures.values()}
        context = target.builder.context
        with routed(target.builder):
            steps = Replay(Graph(list(sources), builder.nodes, []), [target.builder.lift(x) for x in sources.values()])
            for node in builder.nodes:
                target.builder.context = builder.contexts[node]
                steps.step(node)
            for written, value in builder.written.values():
                if written.buffer is not None:
                    record_write(written, steps.tensor(value.ssa))
            for x in (*self.feeds.values(), *filter(builder.owns, builder.variables)):
                mapping.add(x, steps.tensor(x.ssa))
        target.builder.context = context

    def set_parameters_from(self, other: Program, /) -> None:
        self.state |= other.get_all_parameter_values()

    def set_is_test_attr(self) -> None:
        """From here on dropout is off, batch norm uses its running statistics, and no optimizer steps."""
        builder = self.builder
        builder.nodes = [node for node in builder.nodes if builder.contexts[node].role == "forward"]
        builder.values.difference_update(
            v for node in builder.contexts if builder.contexts[node].role != "forward" for v in node.outputs
        )
        if builder.before_optimizer is not None:
            builder.written = dict(builder.before_optimizer)
        self.state = {name: tensor for name, tensor in self.state.items() if not is_belong_to_optimizer(tensor)}
        self.is_test, self.optimizers, self.plans = True, {}, BoundedCache(_MAX_PLANS)

    def clone(self, for_test: bool = False) -> Program:
        """A program that grows apart from this one. The variables made so far mean the same in both."""
        copied = Program()
        copied.builder = copy.copy(self.builder)
        copied.builder.on_capture = copied.adopt
        copied.feeds, copied.state, copied.initial = dict(self.feeds), dict(self.state), dict(self.initial)
        copied.is_test, copied.random_seed, copied.optimizers = self.is_test, self.random_seed, dict(self.optimizers)
        if for_test:
            copied.set_is_test_attr()
        return copied

    def _prune(self, targets: Tensor | Sequence[Tensor]) -> Program:
        """Drops the steps, inputs and state that `targets` don't need. Another program's variable needs none.

        A static function's outputs belong to its `main_program`, and not to a clone of that.
        """
        builder = self.builder
        wanted = [self._traced_outputs.get(x.ssa, x).ssa for x in as_sequence(targets)]
        builder.nodes = needed_nodes(builder.nodes, wanted, effects=False)
        builder.values &= {*wanted, *(value for node in builder.nodes for value in (*node.inputs, *node.outputs))}
        builder.inputs = [value for value in builder.inputs if value in builder.values]
        builder.variables = list(filter(builder.owns, builder.variables))
        builder.captures = {key: pair for key, pair in builder.captures.items() if pair[1] in builder.values}
        kept = [key for key, (_, value) in builder.written.items() if key in builder.captures and builder.owns(value)]
        builder.written = {key: builder.written[key] for key in kept}
        self.feeds = {name: x for name, x in self.feeds.items() if x.fed_as in builder.values}
        self.state = {name: x for name, x in self.state.items() if id(x) in builder.captures}
        self.plans = BoundedCache(_MAX_PLANS)
        return self

    def __deepcopy__(self, memo: Any) -> Program:
        return self.clone()

    def _of_kind(self, mode: str) -> Iterator[str]:
        tests = {"all": is_persistable, "param": is_parameter, "opt": lambda x: not is_parameter(x)}
        if not isinstance(mode, str):
            raise TypeError(f"state_dict: mode must be a string, not {mode!r}")
        if mode not in tests:
            raise ValueError(f"state_dict: mode must be 'param', 'opt' or 'all', not {mode!r}")
        return (name for name, variable in (self.initial | self.state).items() if tests[mode](variable))

    def state_dict(self, mode: str = "all", scope: Scope | None = None) -> dict[str, Any]:
        """The values that a scope holds for the parameters ("param"), the other persistables ("opt"), or both."""
        return {name: (scope or global_scope()).initialised(name) for name in self._of_kind(mode)}

    def set_state_dict(self, state_dict: dict[str, Any], scope: Scope | None = None, copy_tensor: bool = False) -> None:
        """Sets all of the named variables in a scope, or none if one does not fit."""
        assign_state(self, state_dict, scope or global_scope())

    def to_string(self, throw_on_error: bool = False, with_details: bool = False) -> str:
        return str(self)

    def __str__(self) -> str:
        builder = self.builder
        named = {**dict(zip(builder.inputs, self.feeds.values())), **{v: x for x, v in builder.captures.values()}}
        written = [(tensor, value.ssa) for tensor, value in builder.written.values()]
        nodes: list[Node] = builder.nodes
        lines = [f"%{at} is {tensor.name}" for at, tensor in enumerate(named.values())]
        lines += [f"sets {name}: {tensor.spec}" for name, tensor in self.initial.items()]
        lines.append(str(Graph(list(named), nodes, [value for _, value in written])))
        return "\n".join(lines + [f"  into {', '.join(tensor.name for tensor, _ in written)}"] * bool(written))

    __repr__ = __str__


def as_variable(program: Program, wanted: Any) -> Tensor:
    variable = program.find(wanted) if isinstance(wanted, str) else wanted
    if variable is None:
        raise ValueError(f"the program has no variable named {wanted!r} to fetch")
    if not isinstance(variable, Tensor):
        raise TypeError(f"what is fetched must be a variable or its name, not a {type(variable).__name__}")
    if variable.buffer is None and not program.builder.owns(variable):
        raise ValueError(f"the variable {variable.name} that is fetched belongs to another Program")
    return variable


def first_value(program: Program, variable: Tensor) -> Value:
    if variable.buffer is None:
        return variable.ssa
    program.builder.lift(variable)
    return program.builder.captures[id(variable)][1]


def under_own_names(state: Mapping[str, Any], variables: Mapping[str, Tensor]) -> dict[str, Any]:
    """Older files have a variable under its `former_name`, and the window of an AUC as its runs' rows, oldest first."""
    found = dict(state)
    for name, variable in variables.items():
        earlier = vars(variable).get("former_name", name)
        if name not in found and earlier in found and earlier not in variables:
            array = np.array(found.pop(earlier))
            if array.ndim == 2 and variable.dims == (array.size + array.shape[1] + 1,):
                array = np.concatenate([array, array.sum(0), [0]], None, dtype=array.dtype)
            found[name] = array
    return found


def assign_state(program: Program, state: Mapping[str, Any], scope: Scope) -> None:
    variables, arrays = program.initial | program.state, {}
    state = under_own_names(state, variables)
    rates = {each: np.array(state.pop(name)).item() for name, each in program.optimizers.items() if name in state}
    for name in state.keys() & variables.keys():
        array, spec = np.array(state[name]), variables[name].spec
        array = array.view(spec.dtype.numpy) if array.dtype == np.uint16 and spec.dtype.label == "bfloat16" else array
        if name.startswith("_generated_var_") and spec.dims == (1, array.size - 1):
            array = array[None, :-1]  # until its first run, Paddle gives an AUC without a window one more counter
        if (array.shape, array.dtype) != (spec.dims, spec.dtype.numpy):
            raise AssertionError(
                f"{name!r} is {spec} in the program, and {array.dtype}{list(array.shape)} in the state"
            )
        arrays[name] = array
    if unused := state.keys() - variables.keys() - program.packed_weights().keys() - {"StructuredToParameterName@@"}:
        warnings.warn(f"the program has no variables named {', '.join(sorted(unused))}", stacklevel=3)
    for name, array in arrays.items():
        scope.store(name, array)
    for optimizer, rate in rates.items():  # a scheduler knows its own, and a stored rate has been rounded
        if isinstance(optimizer._learning_rate, float) and np.float32(optimizer.get_lr()) != np.float32(rate):
            optimizer.set_lr(rate)


default_programs = {"main": Program(), "startup": Program()}


def default_main_program() -> Program:
    """The program that calls are recorded in."""
    return default_programs["main"]


def default_startup_program() -> Program:
    """The program that gives the main one's parameters their first values."""
    return default_programs["startup"]
