# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import collections.abc as _abc
import paddle as _paddle
import paddle.framework as _paddle_framework
import typing as _t

class HookRemoveHelper:
    """The handle of a registered hook."""
    def __init__(self, hooks: _t.Any, hook: _t.Any, first: _b.bool = False) -> None: ...
    def remove(self) -> None:
        """Stop calling the hook."""
from paddle.nn import Layer as Layer
class LayerTree:
    """Assigning a parameter, a tensor or a layer to an attribute registers it."""
    def __init__(self) -> None: ...
    def __getattr__(self, name: _b.str) -> _t.Any: ...
    def __setattr__(self, name: _b.str, value: _t.Any) -> None: ...
    def __delattr__(self, name: _b.str) -> None: ...
    def add_parameter(self, name: _b.str, parameter: _t.Any) -> _t.Any:
        """Register `parameter` under `name`, and return it."""
    def register_parameter(self, name: _b.str, param: _t.Any) -> None:
        """Register `param` under `name`."""
    def register_buffer(self, name: _b.str, tensor: _paddle.Tensor | None, persistable: _b.bool = True) -> None:
        """Register a tensor that is not trained. It is part of the state dict if it is `persistable`."""
    def add_sublayer(self, name: _b.str, sublayer: _t.Any) -> _t.Any:
        """Register `sublayer` under `name`, and return it."""
    def add_module(self, name: _b.str, module: _t.Any) -> None:
        """Register `module` under `name`."""
    def register_module(self, name: _b.str, module: _t.Any) -> None:
        """Register `module` under `name`."""
    def named_children(self) -> _abc.Iterator[_b.tuple[_b.str, _t.Any]]:
        """The direct sublayers, each once, with their names."""
    def children(self) -> _abc.Iterator[_t.Any]:
        """The direct sublayers, each once."""
    def named_sublayers(self, prefix: _b.str = '', include_self: _b.bool = False, layers_set: _t.Any = None, remove_duplicate: _b.bool = True) -> _abc.Iterator[_b.tuple[_b.str, _t.Any]]:
        """All layers below this one, parents first, with their dotted names. Those in `layers_set` are left out."""
    def sublayers(self, include_self: _b.bool = False) -> _b.list[_t.Any]:
        """All layers below this one, parents first."""
    def named_modules(self, memo: _t.Any = None, prefix: _b.str = '', remove_duplicate: _b.bool = True) -> _abc.Iterator[_b.tuple[_b.str, _t.Any]]:
        """This layer and all below it, with their dotted names."""
    def modules(self) -> _abc.Iterator[_t.Any]:
        """This layer and all below it."""
    def named_parameters(self, prefix: _b.str = '', include_sublayers: _b.bool = True, remove_duplicate: _b.bool = True) -> _abc.Iterator[_b.tuple[_b.str, _t.Any]]:
        """The parameters with their dotted names."""
    def parameters(self, include_sublayers: _b.bool = True) -> _b.list[_t.Any]:
        """The parameters, each once.

        Args:
            include_sublayers: If false, only this layer's own.

        Returns:
            A list, as an optimizer takes it.

        >>> [list(each.shape) for each in paddle.nn.Linear(3, 2).parameters()]
        [[3, 2], [2]]"""
    def named_buffers(self, prefix: _b.str = '', include_sublayers: _b.bool = True, remove_duplicate: _b.bool = True) -> _abc.Iterator[_b.tuple[_b.str, _paddle.Tensor]]:
        """The buffers with their dotted names."""
    def buffers(self, include_sublayers: _b.bool = True) -> _b.list[_paddle.Tensor]:
        """The buffers, each once."""
    def apply(self, fn: _abc.Callable[[_t.Any], _t.Any]) -> _t.Any:
        """Call `fn` on every layer, children before their parent."""
    def get_sublayer(self, target: _b.str) -> _t.Any:
        """The layer with this dotted name."""
    def get_parameter(self, target: _b.str) -> _t.Any:
        """The parameter with this dotted name."""
    def get_buffer(self, target: _b.str) -> _paddle.Tensor:
        """The buffer with this dotted name."""
    def set_sublayer(self, target: _b.str, layer: _t.Any, strict: _b.bool = False) -> None:
        """Put `layer` at a dotted name. With `strict` it must replace one."""
    def get_submodule(self, target: _b.str) -> _t.Any:
        """The layer with this dotted name."""
    def set_submodule(self, target: _b.str, layer: _t.Any, strict: _b.bool = False) -> None:
        """Put `layer` at a dotted name. With `strict` it must replace one."""
from paddle.device import Place as Place
class TextTensor(_paddle.Tensor):
    """What a tensor turns into when it is given text."""
    @_b.property
    def buffer(self) -> _t.Any: ...
    @_b.property
    def shape(self) -> _paddle.Size: ...
    @_b.property
    def type(self) -> _b.int: ...
    def __deepcopy__(self, memo: _b.dict[_b.int, _t.Any]) -> _paddle.Tensor: ...
    content: _t.Any
class TextType:
    """What a `TextTensor` has for a type. No other tensor can be made of it."""
    is_float: _t.Any
    is_complex: _t.Any
    is_integer: _t.Any
    is_inexact: _t.Any
    is_narrow: _t.Any
    def __init__(self, label: _b.str) -> None: ...
    label: _t.Any
from paddle.device import as_place as as_place
def batch_norm_types() -> _t.Any: ...
def convert_in_place(tensor: _paddle.Tensor, dtype: _paddle.dtype) -> None:
    """Gives a tensor and its gradient another type. It stays the object that optimizers know."""
in_declarative_mode = _paddle_framework.in_pir_mode
from paddle.framework import in_pir_mode as in_pir_mode
def make_parameter(owner: _b.str, shape: _t.Any, attr: _t.Any, dtype: _t.Any, is_bias: _b.bool, default_initializer: _t.Any) -> _t.Any:
    """A new parameter named after `owner`, or None if `attr` is False."""
def move_in_place(x: _paddle.Tensor, device: _t.Any) -> None:
    """Moves a tensor and its gradient. It stays the object that layers and optimizers know."""
def text_tensor(content: _t.Any, **settings: _t.Any) -> _paddle.Tensor:
    """A new tensor that holds a copy of a vocabulary, or of a list of strings."""
