"""Tensor functions and methods."""

from oarlock.eager.tensor import Tensor
