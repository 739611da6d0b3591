# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import typing as _t

from paddle import bincount as bincount
from paddle.fft import floated as floated
from paddle import histogram as histogram
from paddle import histogram_bin_edges as histogram_bin_edges
from paddle import histogramdd as histogramdd
