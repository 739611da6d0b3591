# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.quantization import base_quanter as base_quanter
from paddle.quantization import config as config
from paddle.quantization import factory as factory
from paddle.quantization import observers as observers
from paddle.quantization import quanters as quanters
from paddle.quantization import quantize as quantize
from paddle.quantization import wrapper as wrapper
import builtins as _b
import collections.abc as _abc
import paddle as _paddle
import paddle.nn as _paddle_nn
import paddle.quantization as _paddle_quantization
import typing as _t

class BaseObserver(_paddle_quantization.BaseQuanter):
    """A quanter that only gathers statistics, and changes no value."""
    def cal_thresholds(self) -> _t.Any:
        """Works out the scales from what has been seen."""
class BaseQuanter(_paddle_nn.Layer):
    """Sees a tensor on each call, and gives what the model goes on with. `convert` reads its other methods."""
    def forward(self, input: _paddle.Tensor) -> _paddle.Tensor:
        """The tensor, rounded or as it is."""
    def scales(self) -> _t.Any:
        """The number that the highest level stands for: one, or one for each slice along `quant_axis`."""
    def zero_points(self) -> _t.Any:
        """None or zeros, since levels are symmetric."""
    def quant_axis(self) -> _b.int | None:
        """The axis along which the scales lie, or -1 if there is one scale."""
    def bit_length(self) -> _b.int:
        """The bits of a level."""
class PTQ:
    """Post-training quantisation: `quantize`, call the model on sample inputs, `convert`, and export."""
    def __init__(self, config: _paddle_quantization.QuantConfig) -> None: ...
    def quantize(self, model: _paddle_nn.Layer, inplace: _b.bool = False) -> _paddle_nn.Layer:
        """The model in evaluation mode, with observers: a copy, unless `inplace`."""
    def convert(self, model: _paddle_nn.Layer, inplace: _b.bool = False, remain_weight: _b.bool = False) -> _paddle_nn.Layer:
        """The model with its scales fixed, for `jit.save`: a copy, unless `inplace`.

        Each weight becomes its levels, unless `remain_weight`."""
    training: _t.Any
class QAT:
    """Quantisation-aware training: `quantize`, train, `convert`, and export."""
    def __init__(self, config: _paddle_quantization.QuantConfig) -> None: ...
    def quantize(self, model: _paddle_nn.Layer, inplace: _b.bool = False) -> _paddle_nn.Layer:
        """The model, which must be in training mode, with quanters: a copy, unless `inplace`."""
    def convert(self, model: _paddle_nn.Layer, inplace: _b.bool = False, remain_weight: _b.bool = False) -> _paddle_nn.Layer:
        """The model with its scales fixed, for `jit.save`: a copy, unless `inplace`.

        Each weight becomes its levels, unless `remain_weight`."""
    training: _t.Any
class QuantConfig:
    """The quanters for all layers, and exceptions to those.

    A layer takes what was given for itself or its name, else for its class, else what the layer around it has.

    Args:
        activation: The quanter or observer for each layer's input, or None.
        weight: That for each weight, or None."""
    def __init__(self, activation: _t.Any, weight: _t.Any) -> None: ...
    def add_layer_config(self, layer: _paddle_nn.Layer | _b.list[_paddle_nn.Layer], activation: _t.Any = None, weight: _t.Any = None) -> None:
        """Sets the quanters of a layer, or of a list of them, and of the layers within."""
    def add_name_config(self, layer_name: _b.str | _b.list[_b.str], activation: _t.Any = None, weight: _t.Any = None) -> None:
        """The same for layers by their `full_name()`."""
    def add_type_config(self, layer_type: _t.Any, activation: _t.Any = None, weight: _t.Any = None) -> None:
        """The same for all layers of exactly that class."""
    def add_qat_layer_mapping(self, source: _t.Any, target: _t.Any) -> None:
        """Has each layer of the class `source` replaced by `target(layer, config)`."""
    def add_customized_leaf(self, layer_type: _t.Any) -> None:
        """Has layers of that class observed as a whole, and not in their parts."""
    @_b.property
    def customized_leaves(self) -> _t.Any: ...
    @_b.property
    def qat_layer_mappings(self) -> _t.Any: ...
    @_b.property
    def default_qat_layer_mapping(self) -> _t.Any: ...
    @_b.property
    def global_config(self) -> _t.Any: ...
    def details(self) -> _b.str:
        """The settings as text."""
def quanter(class_name: _b.str) -> _t.Any:
    """Decorates a quanter's class, and defines its factory under `class_name` in the same module."""
