"""The parts of a program, under the names of Paddle's IR."""

from paddle._lazy import lazy_names

__getattr__ = lazy_names(__name__, {"static": "Program Value=Variable", "static.program": "Block IrMapping Operation"})
