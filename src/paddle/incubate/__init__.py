"""Paddle's experimental names. Oarlock fuses by itself, so the fused operators are the plain ones."""

from paddle._lazy import lazy_names
from paddle.incubate import nn
from paddle.incubate.nn.functional import softmax_mask_fuse, softmax_mask_fuse_upper_triangle

__getattr__ = lazy_names(
    __name__,
    {
        "geometric": "segment_max segment_mean segment_min segment_sum",
        "incubate.graphs": "graph_reindex graph_sample_neighbors graph_send_recv",
        "incubate.nn.loss": "identity_loss",
        "incubate.optimizer": "LookAhead ModelAverage",
    },
)
