# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import collections.abc as _abc
import paddle as _paddle
import paddle.jit as _paddle_jit
import typing as _t

from paddle.nn import Layer as Layer
class LazyStaticFunction(_paddle_jit.StaticFunction):
    """The default mode: the function runs on each call, and what it asks for runs as compiled graphs."""
    def __init__(self, function: _abc.Callable[..., _t.Any], input_spec: _t.Any = None, is_property: _b.bool = False) -> None: ...
    @_b.property
    def code(self) -> _t.Any: ...
    @_b.property
    def concrete_program(self) -> _t.Any: ...
    @_b.property
    def inputs(self) -> _t.Any: ...
    @_b.property
    def outputs(self) -> _t.Any: ...
    @_b.property
    def main_program(self) -> _t.Any: ...
    @_b.property
    def program_cache(self) -> _t.Any: ...
    @_b.property
    def function_spec(self) -> _t.Any: ...
    def get_traced_count(*_: _t.Any, **__: _t.Any) -> _t.Any: ...
    def get_concrete_program(*_: _t.Any, **__: _t.Any) -> _t.Any: ...
    def concrete_program_specify_input_spec(*_: _t.Any, **__: _t.Any) -> _t.Any: ...
    last_inputs: _t.Any
    statistics: _t.Any
from paddle.jit import ProgramTranslator as ProgramTranslator
from paddle.jit import StaticFunction as StaticFunction
class WholeStaticFunction(_paddle_jit.StaticFunction):
    ...
    def __init__(self, function: _abc.Callable[..., _t.Any], input_spec: _t.Any = None, is_property: _b.bool = False) -> None: ...
    def get_concrete_program(self, *args: _t.Any, **kwargs: _t.Any) -> _t.Any:
        """The program for tensors or `InputSpec`s, twice: as a description, and as something to call."""
    def concrete_program_specify_input_spec(self, input_spec: _t.Any = None, with_hook: _b.bool = False, is_prim_infer: _b.bool = False) -> _t.Any:
        """The program for `input_spec`, or for the decorator's, or else the one that ran last."""
    def get_traced_count(self) -> _b.int: ...
    @_b.property
    def concrete_program(self) -> _t.Any: ...
    @_b.property
    def inputs(self) -> _b.list[_paddle.Tensor]: ...
    @_b.property
    def outputs(self) -> _b.list[_paddle.Tensor]: ...
    @_b.property
    def main_program(self) -> _t.Any: ...
    @_b.property
    def code(self) -> _b.str:
        """The converted source."""
    cache_hits: _t.Any
    calls: _t.Any
    function_spec: _t.Any
    graphs_compiled: _t.Any
    last_inputs: _t.Any
    program_cache: _t.Any
    statistics: _t.Any
from paddle.jit import enable_to_static as enable_to_static
from paddle.jit import ignore_module as ignore_module
from paddle.jit import not_to_static as not_to_static
from paddle.jit import set_code_level as set_code_level
def set_dynamic_shape(variable: _paddle.Tensor, shape_list: _abc.Sequence[_b.int]) -> None:
    """Declares with -1 the sizes of a tensor that change in a loop. It has no effect, since tracing finds them."""
from paddle.jit import set_verbosity as set_verbosity
settings: _t.Any
from paddle.jit import to_static as to_static
