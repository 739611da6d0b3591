"""Linear layers whose weights are stored as 8-bit or 4-bit integers."""

from paddle.nn.quant.layers import WeightOnlyLinear, quantize_linear_layers
from paddle.nn.quant.quantized_linear import llm_int8_linear, weight_dequantize, weight_only_linear, weight_quantize

__all__ = [
    "WeightOnlyLinear",
    "llm_int8_linear",
    "quantize_linear_layers",
    "weight_dequantize",
    "weight_only_linear",
    "weight_quantize",
]
