"""Puts quanters into a model, and later turns them into the operators of a quantised export."""

from __future__ import annotations

import copy
from collections.abc import Callable

from paddle.nn import Layer
from paddle.nn.quant.format import ConvertibleQuantedLayer, LinearQuanterDequanter
from paddle.nn.quant.stub import Stub
from paddle.quantization.base_quanter import BaseQuanter
from paddle.quantization.config import DEFAULT_LEAVES, QuantConfig, SingleLayerConfig
from paddle.quantization.wrapper import ObserveWrapper


class Quantization:
    """What `QAT` and `PTQ` share. Later changes to `config` do not reach it."""

    def __init__(self, config: QuantConfig) -> None:
        if not isinstance(config, QuantConfig):
            raise TypeError(f"a QuantConfig is needed, not a {type(config).__name__}")
        self._config = copy.deepcopy(config)

    def quantize(self, model: Layer, inplace: bool = False) -> Layer:
        """The model with a quanter on the inputs and weights of its layers: a copy, unless `inplace`."""
        model = model if inplace else copy.deepcopy(model)
        self._insert(model, self._config._of(model, self._config.global_config), {})
        return model

    def _insert(self, model: Layer, enclosing: SingleLayerConfig | None, done: dict[Layer, Layer]) -> None:
        for name, layer in list(model._sub_layers.items()):
            if layer is None or isinstance(layer, BaseQuanter | ConvertibleQuantedLayer | ObserveWrapper):
                continue
            own = self._config._of(layer, enclosing)
            new = done.get(layer) or self._replacement(layer, own)
            if new is None:
                self._insert(layer, own, done)
                continue
            for part in new.sublayers(include_self=True) if not layer._sub_layers else [new]:
                part.training = layer.training
            model._sub_layers[name] = new
            if layer.parameters():  # a shared weight is converted once; a shared activation sees different tensors
                done[layer] = new

    def _replacement(self, layer: Layer, own: SingleLayerConfig | None) -> Layer | None:
        kind, config = type(layer), self._config
        if kind in config.qat_layer_mappings and (own is not None or isinstance(layer, Stub)):
            quantised: Callable[..., Layer] = config.qat_layer_mappings[kind]
            return quantised(layer, own or SingleLayerConfig(None, None))
        is_leaf = kind in DEFAULT_LEAVES or kind in config.customized_leaves or not layer._sub_layers
        if is_leaf and own is not None and own.activation is not None and not hasattr(layer, "__len__"):
            return ObserveWrapper(own.activation._instance(layer), layer)
        return None

    def convert(self, model: Layer, inplace: bool = False, remain_weight: bool = False) -> Layer:
        """The model with its scales fixed, for `jit.save`: a copy, unless `inplace`.

        Each weight becomes its levels, unless `remain_weight`.
        """
        model = model if inplace else copy.deepcopy(model)
        layers = [layer for layer in model.sublayers(include_self=True) if isinstance(layer, ConvertibleQuantedLayer)]
        owners = [id(x) for layer in model.sublayers(include_self=True) for x in layer.parameters(False)]
        for layer in layers:
            is_tied = any(owners.count(id(getattr(layer, name))) > 1 for name, _ in layer.weights_to_quanters())
            layer._fix_scales(remain_weight or is_tied)
        for layer in model.sublayers(include_self=True):
            for name, part in list(layer._sub_layers.items()):
                if isinstance(part, BaseQuanter) and not _is_unused(layer, part):
                    layer._sub_layers[name] = LinearQuanterDequanter.from_quanter(part)
        return model


def _is_unused(owner: Layer, quanter: BaseQuanter) -> bool:
    """Whether it observes a layer that got no floats."""
    return isinstance(owner, ObserveWrapper) and getattr(quanter, "_seen", None) == []


class QAT(Quantization):
    """Quantisation-aware training: `quantize`, train, `convert`, and export."""

    def quantize(self, model: Layer, inplace: bool = False) -> Layer:
        """The model, which must be in training mode, with quanters: a copy, unless `inplace`."""
        if not model.training:
            raise AssertionError("quantisation-aware training needs a model in training mode: call model.train()")
        return super().quantize(model, inplace)


class PTQ(Quantization):
    """Post-training quantisation: `quantize`, call the model on sample inputs, `convert`, and export."""

    def quantize(self, model: Layer, inplace: bool = False) -> Layer:
        """The model in evaluation mode, with observers: a copy, unless `inplace`."""
        if inplace and model.training:
            raise AssertionError("post-training quantisation needs a model in evaluation mode: call model.eval()")
        model = super().quantize(model, inplace)
        model.eval()
        return model
