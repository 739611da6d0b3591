# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.incubate import autograd as autograd
from paddle.incubate import graphs as graphs
from paddle.incubate import nn as nn
from paddle.incubate import optimizer as optimizer
import builtins as _b
import collections.abc as _abc
import paddle as _paddle
import paddle.optimizer as _paddle_optimizer
import typing as _t

class LookAhead(_paddle_optimizer.Optimizer):
    """Every `k` steps of `inner_optimizer`, keeps only the share `alpha` of the way that the parameters have gone."""
    def __init__(self, inner_optimizer: _paddle_optimizer.Optimizer, alpha: _b.float = ..., k: _b.int = 5, name: _b.str | None = None) -> None: ...
    def step(self) -> None:
        """A step of the inner optimizer, and the slow weights' own if it is due."""
    def apply_gradients(self, params_grads: _t.Any) -> _b.list[_t.Any]: ...
    alpha: _t.Any
    inner_optimizer: _t.Any
    k: _t.Any
class ModelAverage(_paddle_optimizer.Optimizer):
    """Averages the parameters over their last steps. Call `step` after the optimizer's, and evaluate inside `apply`.

    The average is over the present window and the one before. A window ends when it is `average_window_rate` times as
    long as all steps so far, within the two limits."""
    def __init__(self, average_window_rate: _b.float, parameters: _t.Any = None, min_average_window: _b.int = 10000, max_average_window: _b.int = 10000, name: _b.str | None = None) -> None: ...
    def apply(self, executor: _t.Any = None, need_restore: _b.bool = True) -> _t.Any:
        """Inside the block the parameters hold their averages; without `need_restore`, until `restore` is called."""
    def restore(self, executor: _t.Any = None) -> None:
        """Gives the parameters back the values that they had before `apply`."""
    average_window: _t.Any
    max_average_window: _t.Any
    min_average_window: _t.Any
def graph_reindex(x: _paddle.Tensor, neighbors: _paddle.Tensor, count: _paddle.Tensor, value_buffer: _paddle.Tensor | None = None, index_buffer: _paddle.Tensor | None = None, flag_buffer_hashtable: _b.bool = False, name: _b.str | None = None) -> _t.Any:
    """`geometric.reindex_graph`."""
def graph_sample_neighbors(row: _paddle.Tensor, colptr: _paddle.Tensor, input_nodes: _paddle.Tensor, eids: _paddle.Tensor | None = None, perm_buffer: _paddle.Tensor | None = None, sample_size: _b.int = -1, return_eids: _b.bool = False, flag_perm_buffer: _b.bool = False, name: _b.str | None = None) -> _t.Any:
    """`geometric.sample_neighbors`."""
def graph_send_recv(x: _paddle.Tensor, src_index: _paddle.Tensor, dst_index: _paddle.Tensor, pool_type: _b.str = 'sum', out_size: _t.Any = None, name: _t.Any = None) -> _paddle.Tensor:
    """`geometric.send_u_recv`."""
def identity_loss(x: _t.Any, reduction: _t.Any = 'none') -> _t.Any:
    """The "sum" (or 0) or the "mean" (or 1) of `x`, or with "none" (or 2) a copy."""
from paddle.geometric import segment_max as segment_max
from paddle.geometric import segment_mean as segment_mean
from paddle.geometric import segment_min as segment_min
from paddle.geometric import segment_sum as segment_sum
def softmax_mask_fuse(x: _paddle.Tensor, mask: _paddle.Tensor, name: _b.str | None = None) -> _paddle.Tensor:
    """The softmax of `x + mask` along the last axis."""
def softmax_mask_fuse_upper_triangle(x: _paddle.Tensor) -> _paddle.Tensor:
    """The softmax of each row of scores over the columns up to its own."""
