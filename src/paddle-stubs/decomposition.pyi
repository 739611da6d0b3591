# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import collections.abc as _abc
import paddle as _paddle
import paddle.decomposition as _paddle_decomposition
import paddle.framework as _paddle_framework
import paddle.pir as _paddle_pir
import paddle.static as _paddle_static
import typing as _t

PRIMITIVES: _t.Any
class Program:
    """The calls made in static mode, to be run by an `Executor`."""
    num_blocks: _t.Any
    def __init__(self) -> None: ...
    def adopt(self, tensor: _paddle.Tensor) -> None:
        """Takes a persistable tensor for a variable, whose first value the startup program sets."""
    @_b.classmethod
    def from_trace(cls, traced: _t.Any) -> _paddle_decomposition.Program:
        """The graph of a function that `to_static` has traced whole."""
    def packed_weights(self) -> _b.dict[_b.str, _b.list[_b.str]]:
        """Paddle's checkpoints have a recurrent layer's weights once more, end to end. Gives that name, and theirs."""
    def add_feed(self, name: _b.str, spec: _t.Any, tracked: _b.bool = False) -> _paddle.Tensor: ...
    @_b.property
    def random_seed(self) -> _b.int:
        """Unless it is 0, running this program as a startup program seeds the random numbers with it."""
    @random_seed.setter
    def random_seed(self, value: _t.Any) -> None: ...
    def global_seed(self, seed: _b.int = 0, /) -> None: ...
    def global_block(self) -> _paddle_framework.Block: ...
    def current_block(self) -> _paddle_framework.Block: ...
    def block(self, index: _b.int) -> _paddle_framework.Block: ...
    @_b.property
    def blocks(self) -> _b.list[_paddle_framework.Block]: ...
    def num_ops(self) -> _b.int: ...
    def list_vars(self) -> _b.list[_paddle.Tensor]: ...
    def find(self, name: _b.str) -> _paddle.Tensor | None: ...
    def all_parameters(self) -> _b.list[_paddle.Tensor]: ...
    def parameters_num(self) -> _b.int: ...
    def get_all_parameter_values(self) -> _b.dict[_b.str, _paddle.Tensor]: ...
    def get_parameter_value_by_name(self, name: _b.str, /) -> _paddle.Tensor: ...
    def get_output_value_by_name(self, name: _b.str, /) -> _paddle.Tensor: ...
    def get_value_by_op_id(self, ids: _b.int | _abc.Sequence[_b.int], /) -> _b.list[_paddle.Tensor]:
        """The results of the steps that have these ids, in the program's order."""
    def copy_to_block(self, mapping: _paddle_pir.IrMapping, block: _paddle_framework.Block, /) -> None:
        """Appends the steps to another program, and notes each variable's copy in `mapping`. Their state is shared."""
    def set_parameters_from(self, other: _paddle_decomposition.Program, /) -> None: ...
    def set_is_test_attr(self) -> None:
        """From here on dropout is off, batch norm uses its running statistics, and no optimizer steps."""
    def clone(self, for_test: _b.bool = False) -> _paddle_decomposition.Program:
        """A program that grows apart from this one. The variables made so far mean the same in both."""
    def __deepcopy__(self, memo: _t.Any) -> _paddle_decomposition.Program: ...
    def state_dict(self, mode: _b.str = 'all', scope: _paddle_static.Scope | None = None) -> _b.dict[_b.str, _t.Any]:
        """The values that a scope holds for the parameters ("param"), the other persistables ("opt"), or both."""
    def set_state_dict(self, state_dict: _b.dict[_b.str, _t.Any], scope: _paddle_static.Scope | None = None, copy_tensor: _b.bool = False) -> None:
        """Sets all of the named variables in a scope, or none if one does not fit."""
    def to_string(self, throw_on_error: _b.bool = False, with_details: _b.bool = False) -> _b.str: ...
    builder: _t.Any
    captures: _t.Any
    context: _t.Any
    fed_as: _t.Any
    feeds: _t.Any
    initial: _t.Any
    inputs: _t.Any
    is_data: _t.Any
    is_test: _t.Any
    made_by_optimizer: _t.Any
    name: _t.Any
    nodes: _t.Any
    on_capture: _t.Any
    optimizers: _t.Any
    plans: _t.Any
    state: _t.Any
    values: _t.Any
    variables: _t.Any
    written: _t.Any
def decompose(program: _paddle_decomposition.Program, src_vars: _abc.Sequence[_paddle.Tensor], blacklist: _t.Any = ..., whitelist: _t.Any = ..., start_index: _b.int = 0, end_index: _b.int = -1) -> _abc.Sequence[_paddle.Tensor]:
    """Changes the program in place if forward prim is on, and gives `src_vars`, which keep their meaning."""
