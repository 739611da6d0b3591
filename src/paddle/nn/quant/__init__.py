"""Linear layers with 8-bit or 4-bit weights, and the layers that `paddle.quantization` puts into a model."""

from paddle.nn.quant import format, qat
from paddle.nn.quant.layers import WeightOnlyLinear, quantize_linear_layers
from paddle.nn.quant.quantized_linear import llm_int8_linear, weight_dequantize, weight_only_linear, weight_quantize
from paddle.nn.quant.stub import Stub

__all__ = [
    "Stub",
    "WeightOnlyLinear",
    "llm_int8_linear",
    "quantize_linear_layers",
    "weight_dequantize",
    "weight_only_linear",
    "weight_quantize",
]
