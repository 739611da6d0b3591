"""The engine behind `paddle`: tensors, autograd, the graph IR and generated kernels."""

__version__ = "0.1.0"


def instruction_set() -> str:
    """What kernels are generated for here: "avx512", "avx2", "sse2", "neon" or "generic"."""
    from oarlock.backends.cpu import isa

    return isa.current().name
