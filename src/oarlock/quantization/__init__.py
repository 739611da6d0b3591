"""Makes an int8 model from a float32 one and some of its inputs, and measures what that gained and lost."""

from oarlock.quantization.quantizer import Outcome, quantize

__all__ = ["Outcome", "quantize"]
