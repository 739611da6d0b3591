"""Quantising layers in dynamic mode: during training (`QAT`), or after it from sample inputs (`PTQ`)."""

from paddle.quantization import config, factory, observers, quanters, wrapper
from paddle.quantization.base_quanter import BaseObserver, BaseQuanter
from paddle.quantization.config import QuantConfig
from paddle.quantization.factory import quanter
from paddle.quantization.quantize import PTQ, QAT

__all__ = ["PTQ", "QAT", "BaseObserver", "BaseQuanter", "QuantConfig", "quanter"]
