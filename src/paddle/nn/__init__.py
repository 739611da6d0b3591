"""Layers, their functions and their initializers."""

from paddle._lazy import lazy_names
from paddle.base.parameters import Parameter
from paddle.nn import initializer
from paddle.nn.layer import *
from paddle.nn.layer.container import LayerDict, LayerList, ParameterDict, ParameterList, Sequential
from paddle.nn.layer.layers import Layer

Module, ModuleDict, ModuleList = Layer, LayerDict, LayerList

__getattr__ = lazy_names(
    __name__,
    {
        "nn.clip": "ClipGradByGlobalNorm ClipGradByNorm ClipGradByValue",
        "nn.decode": "BeamSearchDecoder dynamic_decode",
        "nn.utils": "spectral_norm",
    },
)
