"""The fused operators that model libraries name. Oarlock fuses by itself, so they are the plain ones."""

from paddle._lazy import lazy_names
from paddle.incubate import nn
from paddle.incubate.nn.functional import softmax_mask_fuse, softmax_mask_fuse_upper_triangle

__getattr__ = lazy_names(__name__, {})
