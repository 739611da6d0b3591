# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.jit import api as api
from paddle.jit import blame as blame
from paddle.jit import loading as loading
from paddle.jit import marker as marker
from paddle.jit import saving as saving
from paddle.jit import settings as settings
from paddle.jit import static_function as static_function
from paddle.jit import tracing as tracing
from paddle.jit import watching as watching
from paddle.jit import whole_function as whole_function
import builtins as _b
import collections.abc as _abc
import paddle.jit as _paddle_jit
import typing as _t

class ProgramTranslator:
    """The switch and the queries of `to_static`, as one object."""
    @_b.classmethod
    def get_instance(cls) -> _paddle_jit.ProgramTranslator: ...
    @_b.property
    def enable_to_static(self) -> _b.bool: ...
    def enable(self, enable_to_static_bool: _b.bool) -> None: ...
    def get_func(self, dygraph_func: _abc.Callable[..., _t.Any]) -> _abc.Callable[..., _t.Any]:
        """The function as a static one."""
    def get_output(self, dygraph_func: _abc.Callable[..., _t.Any], *args: _t.Any, **kwargs: _t.Any) -> _t.Any: ...
    def get_code(self, dygraph_func: _abc.Callable[..., _t.Any]) -> _b.str: ...
    def get_program(self, dygraph_func: _abc.Callable[..., _t.Any], *args: _t.Any, **kwargs: _t.Any) -> _b.tuple[_t.Any, ...]:
        """The main and startup programs, the inputs and the outputs."""
class StaticFunction:
    """A function, or a method of a layer. As a class's attribute it gives each instance one of its own."""
    def __init__(self, function: _abc.Callable[..., _t.Any], input_spec: _t.Any = None, is_property: _b.bool = False) -> None: ...
    def __set_name__(self, owner: _t.Any, name: _b.str) -> None: ...
    def __get__(self, instance: _t.Any, owner: _t.Any = None) -> _t.Any: ...
    def __deepcopy__(self, memo: _b.dict[_b.int, _t.Any]) -> _paddle_jit.StaticFunction: ...
    def __call__(self, *args: _t.Any, **kwargs: _t.Any) -> _t.Any: ...
    def train(self) -> None:
        """A function follows the modes of the layers that it calls, so this only checks its own layer's."""
    def eval(self) -> None: ...
    def rollback(self) -> _abc.Callable[..., _t.Any]:
        """Gives the plain function. A layer, and all of its sublayers, run eagerly from here on."""
    class_instance: _t.Any
    dygraph_function: _t.Any
    is_property: _t.Any
    last_inputs: _t.Any
    statistics: _t.Any
def enable_to_static(enable_to_static_bool: _b.bool) -> None:
    """With False, static functions run eagerly, as if they were not decorated."""
def ignore_module(modules: _t.Any) -> None:
    """Does what `not_to_static` does for all the functions of these modules."""
def not_to_static(func: _abc.Callable[..., _t.Any] | None = None) -> _t.Any:
    """Keeps a function's source from being converted. Its operators are still recorded."""
def set_code_level(level: _b.int | None = 100, also_to_stdout: _b.bool = False) -> None:
    """From 1, logs the converted source of each function that is traced whole."""
def set_verbosity(level: _b.int | None = 0, also_to_stdout: _b.bool = False) -> None:
    """From 1, logs each function that is traced and each graph break; from 2, the traced graphs too."""
def to_static(function: _t.Any = None, input_spec: _t.Any = None, build_strategy: _t.Any = None, backend: _t.Any = 'CINN', **kwargs: _t.Any) -> _t.Any:
    """Makes a function, a method or a layer run as compiled graphs. `build_strategy` and `backend` have no effect.

    By default the function runs on each call, and its operators are recorded. With `full_graph=True` its source is
    converted into one graph, which can be exported.

    Args:
        function: What to compile. A layer is changed in place. Without it, the result is a decorator.
        input_spec: An `InputSpec` for each argument, for whole graphs and for `jit.save`.

    >>> double = paddle.jit.to_static(lambda x: x + x)
    >>> double(paddle.ones([2])).tolist()
    [2.0, 2.0]"""
