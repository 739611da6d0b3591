"""The engine behind `paddle`: tensors, autograd, the graph IR and generated kernels."""

__version__ = "0.1.0"
