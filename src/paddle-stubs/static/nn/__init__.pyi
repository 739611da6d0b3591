# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.static.nn import control_flow as control_flow
from paddle.static.nn import layers as layers
from paddle.static.nn import sequences as sequences
import builtins as _b
import collections.abc as _abc
import paddle as _paddle
import typing as _t

def batch_norm(input: _paddle.Tensor, act: _b.str | None = None, is_test: _b.bool = False, momentum: _b.float = ..., epsilon: _b.float = ..., param_attr: _t.Any = None, bias_attr: _t.Any = None, data_layout: _b.str = 'NCHW', in_place: _b.bool = False, name: _b.str | None = None, moving_mean_name: _b.str | None = None, moving_variance_name: _b.str | None = None, do_model_average_for_mean_and_var: _b.bool = True, use_global_stats: _b.bool = False) -> _paddle.Tensor:
    """Batch norm with new weights and running statistics."""
def bilinear_tensor_product(x: _paddle.Tensor, y: _paddle.Tensor, size: _b.int, act: _t.Any = None, name: _t.Any = None, param_attr: _t.Any = None, bias_attr: _t.Any = None) -> _paddle.Tensor:
    """x W y for each of `size` new matrices W."""
def case(pred_fn_pairs: _abc.Sequence[_b.tuple[_t.Any, _t.Any]], default: _t.Any = None, name: _b.str | None = None) -> _t.Any:
    """Calls the function of the first true test, or else `default`, or else the last function."""
def cond(pred: _t.Any, true_fn: _t.Any = None, false_fn: _t.Any = None, name: _b.str | None = None, return_names: _t.Any = None) -> _t.Any:
    """What one function or the other returns. Both must return the same structure."""
def conv2d(input: _paddle.Tensor, num_filters: _b.int, filter_size: _t.Any, stride: _t.Any = 1, padding: _t.Any = 0, dilation: _t.Any = 1, groups: _b.int | None = None, param_attr: _t.Any = None, bias_attr: _t.Any = None, use_cudnn: _b.bool = True, act: _b.str | None = None, name: _b.str | None = None, data_format: _b.str = 'NCHW') -> _paddle.Tensor:
    """A convolution with new weights."""
def conv2d_transpose(input: _paddle.Tensor, num_filters: _b.int, output_size: _t.Any = None, filter_size: _t.Any = None, padding: _t.Any = 0, stride: _t.Any = 1, dilation: _t.Any = 1, groups: _b.int | None = None, param_attr: _t.Any = None, bias_attr: _t.Any = None, use_cudnn: _b.bool = True, act: _b.str | None = None, name: _b.str | None = None, data_format: _b.str = 'NCHW') -> _paddle.Tensor:
    """A transposed convolution with new weights. Without a `filter_size`, the `output_size` decides it."""
def conv3d(input: _paddle.Tensor, num_filters: _b.int, filter_size: _t.Any, stride: _t.Any = 1, padding: _t.Any = 0, dilation: _t.Any = 1, groups: _b.int | None = None, param_attr: _t.Any = None, bias_attr: _t.Any = None, use_cudnn: _b.bool = True, act: _b.str | None = None, name: _b.str | None = None, data_format: _b.str = 'NCDHW') -> _paddle.Tensor:
    """A convolution with new weights."""
def conv3d_transpose(input: _paddle.Tensor, num_filters: _b.int, output_size: _t.Any = None, filter_size: _t.Any = None, padding: _t.Any = 0, stride: _t.Any = 1, dilation: _t.Any = 1, groups: _b.int | None = None, param_attr: _t.Any = None, bias_attr: _t.Any = None, use_cudnn: _b.bool = True, act: _b.str | None = None, name: _b.str | None = None, data_format: _b.str = 'NCDHW') -> _paddle.Tensor:
    """A transposed convolution with new weights. Without a `filter_size`, the `output_size` decides it."""
def deform_conv2d(x: _paddle.Tensor, offset: _paddle.Tensor, mask: _paddle.Tensor | None, num_filters: _b.int, filter_size: _t.Any, stride: _t.Any = 1, padding: _t.Any = 0, dilation: _t.Any = 1, groups: _b.int = 1, deformable_groups: _b.int = 1, im2col_step: _b.int = 1, weight_attr: _t.Any = None, bias_attr: _t.Any = None, name: _b.str | None = None) -> _paddle.Tensor:
    """A convolution whose taps are moved by `offset` and weighted by `mask`."""
def embedding(input: _paddle.Tensor, size: _t.Any, is_sparse: _b.bool = False, is_distributed: _b.bool = False, padding_idx: _b.int | None = None, param_attr: _t.Any = None, dtype: _t.Any = 'float32') -> _paddle.Tensor:
    """The rows of a new table."""
def fc(x: _t.Any, size: _b.int, num_flatten_dims: _b.int = 1, weight_attr: _t.Any = None, bias_attr: _t.Any = None, activation: _b.str | None = None, name: _b.str | None = None) -> _paddle.Tensor:
    """A linear layer over the axes from `num_flatten_dims` on. Several inputs have a weight each, and are summed."""
def group_norm(input: _paddle.Tensor, groups: _b.int, epsilon: _b.float = ..., param_attr: _t.Any = None, bias_attr: _t.Any = None, act: _b.str | None = None, data_layout: _b.str = 'NCHW', name: _b.str | None = None) -> _paddle.Tensor:
    """Normalises each group of channels of each sample."""
def instance_norm(input: _paddle.Tensor, epsilon: _b.float = ..., param_attr: _t.Any = None, bias_attr: _t.Any = None, name: _b.str | None = None) -> _paddle.Tensor:
    """Normalises each channel of each sample."""
def layer_norm(input: _paddle.Tensor, scale: _b.bool = True, shift: _b.bool = True, begin_norm_axis: _b.int = 1, epsilon: _b.float = ..., param_attr: _t.Any = None, bias_attr: _t.Any = None, act: _b.str | None = None, name: _b.str | None = None) -> _paddle.Tensor:
    """Normalises over the axes from `begin_norm_axis` on."""
def prelu(x: _paddle.Tensor, mode: _b.str, param_attr: _t.Any = None, data_format: _b.str = 'NCHW', name: _b.str | None = None) -> _paddle.Tensor:
    """A leaky ReLU that learns one slope in "all", or one for each "channel" or "element"."""
from paddle.static import py_func as py_func
def row_conv(input: _paddle.Tensor, future_context_size: _b.int, param_attr: _t.Any = None, act: _b.str | None = None) -> _paddle.Tensor:
    """Each feature of a (batch, time, features) input as a weighted sum of its present and next values."""
def sequence_conv(input: _paddle.Tensor, num_filters: _b.int, filter_size: _b.int = 3, filter_stride: _b.int = 1, padding: _b.bool = True, padding_start: _b.int | None = None, bias_attr: _t.Any = None, param_attr: _t.Any = None, act: _b.str | None = None, name: _b.str | None = None) -> _paddle.Tensor:
    """A linear layer over the `filter_size` rows from `padding_start` on, with zeros beyond each sequence's ends."""
def sequence_expand(x: _paddle.Tensor, y: _paddle.Tensor, ref_level: _b.int = -1, name: _b.str | None = None) -> _paddle.Tensor:
    """Repeats row n of `x` for each row in sequence n of `y`."""
def sequence_first_step(input: _paddle.Tensor) -> _paddle.Tensor:
    """The first row of each sequence."""
def sequence_last_step(input: _paddle.Tensor) -> _paddle.Tensor:
    """The last row of each sequence."""
def sequence_pool(input: _paddle.Tensor, pool_type: _b.str, is_test: _b.bool = False, pad_value: _b.float = ...) -> _paddle.Tensor:
    """A row for each sequence: its "sum", "average", "max", "first" or "last", or for "sqrt" its sum over the root of
    its length. An empty sequence gives `pad_value`."""
def sequence_softmax(input: _paddle.Tensor, use_cudnn: _b.bool = False, name: _b.str | None = None) -> _paddle.Tensor:
    """The softmax over each sequence of a vector or a column."""
def spectral_norm(weight: _paddle.Tensor, dim: _b.int = 0, power_iters: _b.int = 1, eps: _b.float = ..., name: _t.Any = None) -> _paddle.Tensor:
    """`weight` over an estimate of its largest singular value."""
def static_pylayer(forward_fn: _t.Any, inputs: _abc.Sequence[_paddle.Tensor], backward_fn: _t.Any = None, name: _b.str | None = None) -> _t.Any:
    """`forward_fn(*inputs)`, whose gradient is `backward_fn` of the outputs' gradients."""
def switch_case(branch_index: _paddle.Tensor, branch_fns: _t.Any, default: _t.Any = None, name: _b.str | None = None) -> _t.Any:
    """Calls the function of that index, or else `default`, or else the one with the largest index."""
def while_loop(cond: _t.Any, body: _t.Any, loop_vars: _abc.Sequence[_t.Any], is_test: _b.bool = False, name: _b.str | None = None) -> _t.Any:
    """Replaces `loop_vars` by what `body` returns for as long as `cond` holds. Their sizes may change."""
