# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.nn.functional import activation as activation
from paddle.nn.functional import classification as classification
from paddle.nn.functional import common as common
from paddle.nn.functional import conv as conv
from paddle.nn.functional import distance as distance
from paddle.nn.functional import dropouts as dropouts
from paddle.nn.functional import experts as experts
from paddle.nn.functional import extension as extension
from paddle.nn.functional import flash_attention as flash_attention
from paddle.nn.functional import input as input
from paddle.nn.functional import loss as loss
from paddle.nn.functional import margins as margins
from paddle.nn.functional import norm as norm
from paddle.nn.functional import pooling as pooling
from paddle.nn.functional import sdpa as sdpa
from paddle.nn.functional import structured as structured
from paddle.nn.functional import vision as vision
import builtins as _b
import collections.abc as _abc
import paddle as _paddle
import paddle.nn.functional as _paddle_nn_functional
import typing as _t

from paddle import adaptive_avg_pool1d as adaptive_avg_pool1d
def adaptive_avg_pool2d(x: _paddle.Tensor, output_size: _t.Any, data_format: _b.str = 'NCHW', name: _b.str | None = None) -> _paddle.Tensor:
    """Averages an image down to `output_size`.

    Args:
        x: A batch of images.
        output_size: One size, or a height and a width. None keeps that side.
        data_format: "NCHW" for (batch, channels, height, width), or "NHWC".

    >>> import paddle.nn.functional as F
    >>> F.adaptive_avg_pool2d(paddle.ones([2, 3, 7, 9]), [2, 3]).shape
    paddle.Size([2, 3, 2, 3])"""
def adaptive_avg_pool3d(x: _paddle.Tensor, output_size: _t.Any, data_format: _b.str = 'NCDHW', name: _b.str | None = None) -> _paddle.Tensor:
    """Averages a volume down to `output_size`."""
def adaptive_log_softmax_with_loss(input: _paddle.Tensor, label: _paddle.Tensor, head_weight: _paddle.Tensor, tail_weights: _abc.Sequence[_abc.Sequence[_paddle.Tensor]], cutoffs: _abc.Sequence[_b.int], head_bias: _paddle.Tensor | None = None, name: _b.str | None = None) -> _b.tuple[_paddle.Tensor, _paddle.Tensor]:
    """Each label's log-probability under a softmax whose rarer classes share clusters, and the mean loss."""
def adaptive_max_pool1d(x: _paddle.Tensor, output_size: _t.Any, return_mask: _b.bool = False, name: _b.str | None = None) -> _t.Any:
    """The maxima of windows that bring a sequence to `output_size`."""
def adaptive_max_pool2d(x: _paddle.Tensor, output_size: _t.Any, return_mask: _b.bool = False, name: _b.str | None = None) -> _t.Any:
    """The maxima of windows that bring an image to `output_size`."""
def adaptive_max_pool3d(x: _paddle.Tensor, output_size: _t.Any, return_mask: _b.bool = False, name: _b.str | None = None) -> _t.Any:
    """The maxima of windows that bring a volume to `output_size`."""
def affine_grid(theta: _paddle.Tensor, out_shape: _t.Any, align_corners: _b.bool = True, name: _b.str | None = None) -> _paddle.Tensor:
    """The grid for `grid_sample` that applies the affine maps `theta` and gives images of `out_shape`."""
def alpha_dropout(x: _paddle.Tensor, p: _b.float = ..., training: _b.bool = True, name: _b.str | None = None) -> _paddle.Tensor:
    """Sets elements to the floor of SELU, and rescales so that a mean of 0 and a variance of 1 stay."""
def avg_pool1d(x: _paddle.Tensor, kernel_size: _t.Any, stride: _t.Any = None, padding: _t.Any = 0, exclusive: _b.bool = True, ceil_mode: _b.bool = False, name: _b.str | None = None) -> _paddle.Tensor:
    """The mean of each window of a sequence. Padding counts towards it unless `exclusive`."""
def avg_pool2d(x: _paddle.Tensor, kernel_size: _t.Any, stride: _t.Any = None, padding: _t.Any = 0, ceil_mode: _b.bool = False, exclusive: _b.bool = True, divisor_override: _b.float | None = None, data_format: _b.str = 'NCHW', name: _b.str | None = None) -> _paddle.Tensor:
    """The mean of each window of an image. Padding counts towards it unless `exclusive`.

    Args:
        x: A batch of images.
        kernel_size: The window: one size, or one for each axis of space.
        stride: The step between windows. By default, their size.
        padding: Added at both ends of each axis of space: a number, a list, "SAME" or "VALID".
        ceil_mode: Whether a last window that hangs over the edge counts.
        exclusive: Whether the divisor leaves the padding out.
        divisor_override: A divisor in the place of the window's size.
        data_format: "NCHW" for (batch, channels, height, width), or "NHWC".

    >>> import paddle.nn.functional as F
    >>> F.avg_pool2d(paddle.to_tensor([[[[1.0, 4.0], [3.0, 2.0]]]]), 2).item()
    2.5"""
def avg_pool3d(x: _paddle.Tensor, kernel_size: _t.Any, stride: _t.Any = None, padding: _t.Any = 0, ceil_mode: _b.bool = False, exclusive: _b.bool = True, divisor_override: _b.float | None = None, data_format: _b.str = 'NCDHW', name: _b.str | None = None) -> _paddle.Tensor:
    """The mean of each window of a volume. Padding counts towards it unless `exclusive`."""
def batch_norm(x: _paddle.Tensor, running_mean: _paddle.Tensor, running_var: _paddle.Tensor, weight: _paddle.Tensor | None = None, bias: _paddle.Tensor | None = None, training: _b.bool = False, momentum: _b.float = ..., epsilon: _b.float = ..., data_format: _b.str = 'NCHW', use_global_stats: _b.bool | None = None, name: _b.str | None = None) -> _paddle.Tensor:
    """Normalises each channel by the running statistics, or in training by the batch's, which update them."""
def bilinear(x1: _paddle.Tensor, x2: _paddle.Tensor, weight: _paddle.Tensor, bias: _paddle.Tensor | None = None, name: _b.str | None = None) -> _paddle.Tensor:
    """For each pair of rows and each matrix of `weight`, `x1 @ matrix @ x2`, plus the bias."""
def binary_cross_entropy(input: _paddle.Tensor, label: _paddle.Tensor, weight: _paddle.Tensor | None = None, reduction: _b.str = 'mean', name: _b.str | None = None) -> _paddle.Tensor:
    """The cross-entropy of probabilities against labels between 0 and 1. Logarithms stop at -100.

    Args:
        input, label: Floats of one shape.
        weight: Factors that broadcast to it.
        reduction: "mean", "sum" or "none".

    >>> import paddle.nn.functional as F
    >>> round(F.binary_cross_entropy(paddle.to_tensor([0.5]), paddle.ones([1])).item(), 3)
    0.693"""
def binary_cross_entropy_with_logits(logit: _paddle.Tensor, label: _paddle.Tensor, weight: _paddle.Tensor | None = None, reduction: _b.str = 'mean', pos_weight: _paddle.Tensor | None = None, name: _b.str | None = None) -> _paddle.Tensor:
    """`binary_cross_entropy` of the sigmoid of `logit`, with the positive side weighted by `pos_weight`.

    Args:
        logit, label: Floats of one shape.
        weight: Factors that broadcast to it.
        reduction: "mean", "sum" or "none".
        pos_weight: A factor for each class, which is the last axis.

    >>> import paddle.nn.functional as F
    >>> round(F.binary_cross_entropy_with_logits(paddle.zeros([1]), paddle.ones([1])).item(), 3)
    0.693"""
def celu(x: _paddle.Tensor, alpha: _b.float = ..., name: _b.str | None = None) -> _paddle.Tensor:
    """`x` above zero, and `alpha * (exp(x / alpha) - 1)` below."""
def channel_shuffle(x: _paddle.Tensor, groups: _b.int, data_format: _b.str = 'NCHW', name: _b.str | None = None) -> _paddle.Tensor:
    """Interleaves `groups` runs of channels."""
def class_center_sample(label: _paddle.Tensor, num_classes: _b.int, num_samples: _b.int, group: _t.Any = None) -> _b.tuple[_paddle.Tensor, _paddle.Tensor]:
    """The labels as places in a sample of classes, and that sample: the classes that occur, then random others.

    The ranks of `group`, by default all, have the same labels and each `num_classes` of the classes. Each samples its
    own, and the places count through all ranks' samples. With `group=False` each rank has all classes."""
from paddle import conv1d as conv1d
def conv1d_transpose(x: _paddle.Tensor, weight: _paddle.Tensor, bias: _paddle.Tensor | None = None, stride: _t.Any = 1, padding: _t.Any = 0, output_padding: _t.Any = 0, groups: _b.int = 1, dilation: _t.Any = 1, output_size: _t.Any = None, data_format: _b.str = 'NCL', name: _b.str | None = None) -> _paddle.Tensor:
    """Spreads `x` with a weight of shape (inputs, outputs of a group, length)."""
from paddle import conv2d as conv2d
def conv2d_transpose(x: _paddle.Tensor, weight: _paddle.Tensor, bias: _paddle.Tensor | None = None, stride: _t.Any = 1, padding: _t.Any = 0, output_padding: _t.Any = 0, dilation: _t.Any = 1, groups: _b.int = 1, output_size: _t.Any = None, data_format: _b.str = 'NCHW', name: _b.str | None = None) -> _paddle.Tensor:
    """Spreads `x` with a weight of shape (inputs, outputs of a group, height, width)."""
from paddle import conv3d as conv3d
def conv3d_transpose(x: _paddle.Tensor, weight: _paddle.Tensor, bias: _paddle.Tensor | None = None, stride: _t.Any = 1, padding: _t.Any = 0, output_padding: _t.Any = 0, groups: _b.int = 1, dilation: _t.Any = 1, output_size: _t.Any = None, data_format: _b.str = 'NCDHW', name: _b.str | None = None) -> _paddle.Tensor:
    """Spreads `x` with a weight of shape (inputs, outputs of a group, depth, height, width)."""
def cosine_embedding_loss(input1: _paddle.Tensor, input2: _paddle.Tensor, label: _paddle.Tensor, margin: _b.float = 0, reduction: _b.str = 'mean', name: _b.str | None = None) -> _paddle.Tensor:
    """`1 - cosine` for rows whose label is 1, and `max(0, cosine - margin)` for those whose label is -1."""
def cosine_similarity(x1: _paddle.Tensor, x2: _paddle.Tensor, axis: _b.int = 1, eps: _b.float = ...) -> _paddle.Tensor:
    """The cosine of the angle between vectors along `axis`. The product of their lengths counts as at least `eps`.

    Args:
        x1, x2: Floats that broadcast together.
        axis: The axis of the vectors, which the result lacks.

    >>> import paddle.nn.functional as F
    >>> F.cosine_similarity(paddle.to_tensor([[2.0, 0.0]]), paddle.to_tensor([[0.0, 3.0]])).tolist()
    [0.0]"""
def cross_entropy(input: _paddle.Tensor, label: _paddle.Tensor, weight: _paddle.Tensor | None = None, ignore_index: _b.int = -100, reduction: _b.str = 'mean', soft_label: _b.bool = False, axis: _b.int = -1, use_softmax: _b.bool = True, label_smoothing: _b.float = ..., name: _b.str | None = None) -> _paddle.Tensor:
    """The cross-entropy of logits, or of probabilities if not `use_softmax`, against classes or soft labels.

    Rows with a negative `ignore_index` cost nothing but, without `weight`, still count towards the mean.
    Soft labels are constants, but for their share in `weight`.

    Args:
        input: Scores of shape (..., classes).
        label: Class numbers of shape (...) or (..., 1), or soft labels like `input`.
        weight: A factor for each class.
        ignore_index: A label whose rows cost nothing.
        reduction: "mean", "sum" or "none".
        soft_label: Whether the labels are probabilities.
        axis: The axis that holds the classes.
        use_softmax: If false, the scores are probabilities already.
        label_smoothing: The share of each label that is spread over all classes.

    Returns:
        A 0-d tensor, or without a reduction a loss for each row.

    >>> import paddle.nn.functional as F
    >>> round(F.cross_entropy(paddle.zeros([1, 2]), paddle.to_tensor([1])).item(), 3)
    0.693"""
def ctc_loss(log_probs: _paddle.Tensor, labels: _paddle.Tensor, input_lengths: _paddle.Tensor, label_lengths: _paddle.Tensor, blank: _b.int = 0, reduction: _b.str = 'mean', norm_by_times: _b.bool = False, zero_infinity: _b.bool = False) -> _paddle.Tensor:
    """The CTC loss of logits shaped (time, batch, classes), to which a softmax is applied.

    Labels that do not fit into their frames cost nothing, whatever `zero_infinity` says. The mean is per label.
    `norm_by_times` divides only the gradient by each sequence's frames."""
from paddle import diag_embed as diag_embed
def dice_loss(input: _paddle.Tensor, label: _paddle.Tensor, epsilon: _b.float = ..., name: _b.str | None = None) -> _paddle.Tensor:
    """One minus the overlap of probabilities with the one-hot labels, averaged over the batch."""
def dropout(x: _paddle.Tensor, p: _t.Any = ..., axis: _t.Any = None, training: _b.bool = True, inplace: _b.bool = False, mode: _b.str = 'upscale_in_train', name: _b.str | None = None) -> _paddle.Tensor:
    """Zeroes elements with probability `p`, or with `axis` whole slices along those axes.

    The mean is kept by scaling up in training, or in the mode "downscale_in_infer" by scaling down afterwards.

    Args:
        x: Floats of any shape.
        p: The chance that an element is dropped.
        axis: If given, there is one draw for each place along these axes.
        training: If false, nothing is dropped.
        inplace: Whether the result is left in the input.
        mode: "upscale_in_train" or "downscale_in_infer".

    >>> import paddle.nn.functional as F
    >>> F.dropout(paddle.ones([2]), 0.5, training=False).tolist()
    [1.0, 1.0]"""
def dropout1d(input: _paddle.Tensor, p: _b.float = ..., training: _b.bool = True, inplace: _b.bool = False) -> _paddle.Tensor:
    """Zeroes whole channels of a sequence, or of a batch of them."""
def dropout2d(x: _paddle.Tensor, p: _b.float = ..., training: _b.bool = True, data_format: _b.str = 'NCHW', name: _b.str | None = None) -> _paddle.Tensor:
    """Zeroes whole channels of images."""
def dropout3d(x: _paddle.Tensor, p: _b.float = ..., training: _b.bool = True, data_format: _b.str = 'NCDHW', name: _b.str | None = None) -> _paddle.Tensor:
    """Zeroes whole channels of volumes."""
def elu(x: _paddle.Tensor, alpha: _b.float = ..., name: _b.str | None = None) -> _paddle.Tensor:
    """`x` above zero, and `alpha * (exp(x) - 1)` below."""
def elu_(x: _paddle.Tensor, alpha: _b.float = ..., name: _b.str | None = None) -> _paddle.Tensor:
    """`elu`, written into `x`."""
def embedding(x: _paddle.Tensor, weight: _paddle.Tensor, padding_idx: _b.int | None = None, max_norm: _b.float | None = None, norm_type: _b.float = ..., sparse: _b.bool = False, scale_grad_by_freq: _b.bool = False, name: _b.str | None = None) -> _paddle.Tensor:
    """The rows of `weight` that `x` names, and zeros for `padding_idx`.

    With `sparse` the gradient is kept as those rows, and SGD, Adagrad and Adam in `lazy_mode` touch no others.

    Args:
        x: Integers of any shape.
        weight: A matrix with a row for each index.
        padding_idx: An index whose row reads as zeros.
        max_norm: Rows with a larger norm, of the order `norm_type`, are scaled down to it.
        sparse: Whether an optimizer may update only the rows that were used.
        scale_grad_by_freq: Whether a row's gradient is divided by the number of its uses.

    Returns:
        A tensor of shape `x.shape + [weight.shape[1]]`.

    >>> import paddle.nn.functional as F
    >>> F.embedding(paddle.to_tensor([1]), paddle.to_tensor([[1.0, 2.0], [3.0, 4.0]])).tolist()
    [[3.0, 4.0]]"""
def embedding_renorm_(x: _paddle.Tensor, weight: _paddle.Tensor, max_norm: _b.float, norm_type: _b.float = ...) -> _paddle.Tensor:
    """Shrinks, in place, those of the rows that `x` names whose norm exceeds `max_norm`."""
def feature_alpha_dropout(x: _paddle.Tensor, p: _b.float = ..., training: _b.bool = True, name: _b.str | None = None) -> _paddle.Tensor:
    """`alpha_dropout` of whole channels."""
def flash_attention_v3_varlen(query: _paddle.Tensor, key: _paddle.Tensor, value: _paddle.Tensor, cu_seqlens_q: _paddle.Tensor, cu_seqlens_k: _paddle.Tensor, max_seqlen_q: _b.int, max_seqlen_k: _b.int, seqused_q: _t.Any = None, seqused_k: _t.Any = None, softmax_scale: _b.float | None = None, causal: _b.bool = False, qv: _t.Any = None, q_descale: _t.Any = None, k_descale: _t.Any = None, v_descale: _t.Any = None, window_size: _b.tuple[_b.int, _b.int] = ..., softcap: _b.float = ..., num_splits: _b.int = 1, pack_gqa: _t.Any = None, sm_margin: _b.int = 0) -> _b.tuple[_paddle.Tensor, None]:
    """`flash_attn_unpadded` with a window of keys around each query. The softmax's statistics are not given."""
def flash_attn_qkvpacked(qkv: _paddle.Tensor, dropout: _b.float = ..., causal: _b.bool = False, return_softmax: _b.bool = False, *, fixed_seed_offset: _t.Any = None, rng_name: _b.str = '', training: _b.bool = True, name: _b.str | None = None) -> _b.tuple[_paddle.Tensor, _t.Any]:
    """`flash_attention` of (batch, length, groups + 2, heads, width)."""
def flash_attn_varlen_qkvpacked(qkv: _paddle.Tensor, cu_seqlens_q: _paddle.Tensor, cu_seqlens_k: _paddle.Tensor, max_seqlen_q: _b.int, max_seqlen_k: _b.int, scale: _b.float, dropout: _b.float = ..., causal: _b.bool = False, return_softmax: _b.bool = False, fixed_seed_offset: _t.Any = None, rng_name: _b.str = '', varlen_padded: _b.bool = True, training: _b.bool = True, name: _b.str | None = None) -> _b.tuple[_paddle.Tensor, None]:
    """`flash_attn_unpadded` of (tokens, groups + 2, heads, width). If `varlen_padded`, sequences fill equal slots."""
def flashmask_attention(query: _paddle.Tensor, key: _paddle.Tensor, value: _paddle.Tensor, startend_row_indices: _paddle.Tensor | None = None, *, dropout: _b.float = ..., causal: _b.bool = False, window_size: _t.Any = None, return_softmax_lse: _b.bool = False, return_seed_offset: _b.bool = False, fixed_seed_offset: _t.Any = None, rng_name: _b.str = '', training: _b.bool = True, name: _b.str | None = None, softmax_scale: _b.float | None = None, block_mask: _t.Any = None) -> _paddle.Tensor:
    """Attention in which each key is hidden from bands of queries, or is seen within a window."""
def fold(x: _paddle.Tensor, output_sizes: _t.Any, kernel_sizes: _t.Any, strides: _t.Any = 1, paddings: _t.Any = 0, dilations: _t.Any = 1, name: _b.str | None = None) -> _paddle.Tensor:
    """Adds up columns, as `unfold` makes them, into images."""
def fractional_max_pool2d(x: _paddle.Tensor, output_size: _t.Any, kernel_size: _t.Any = None, random_u: _b.float | None = None, return_mask: _b.bool = False, name: _b.str | None = None) -> _t.Any:
    """The maxima of unevenly placed windows of an image. `random_u` fixes their places."""
def fractional_max_pool3d(x: _paddle.Tensor, output_size: _t.Any, kernel_size: _t.Any = None, random_u: _b.float | None = None, return_mask: _b.bool = False, name: _b.str | None = None) -> _t.Any:
    """The maxima of unevenly placed windows of a volume. `random_u` fixes their places."""
def gather_tree(ids: _paddle.Tensor, parents: _paddle.Tensor) -> _paddle.Tensor:
    """The whole sequences of a beam search, traced back from each step's tokens and parents: (time, batch, beams)."""
def gaussian_nll_loss(input: _paddle.Tensor, label: _paddle.Tensor, variance: _paddle.Tensor, full: _b.bool = False, epsilon: _b.float = ..., reduction: _b.str = 'mean', name: _b.str | None = None) -> _paddle.Tensor:
    """The negative log-likelihood of `label` under normal distributions. `full` adds the constant term."""
def gelu(x: _paddle.Tensor, approximate: _b.bool | _b.str = False, name: _b.str | None = None) -> _paddle.Tensor:
    """`x` times the normal distribution function at `x`, or its approximation by tanh.

    Args:
        x: Floats of any shape.
        approximate: Whether to use the form with tanh.

    >>> import paddle.nn.functional as F
    >>> F.gelu(paddle.to_tensor([0.0, 10.0])).tolist()
    [0.0, 10.0]"""
def glu(x: _paddle.Tensor, axis: _b.int = -1, name: _b.str | None = None) -> _paddle.Tensor:
    """The first half of `x` along `axis`, times the sigmoid of the second."""
def grid_sample(x: _paddle.Tensor, grid: _paddle.Tensor, mode: _b.str = 'bilinear', padding_mode: _b.str = 'zeros', align_corners: _b.bool = True, name: _b.str | None = None) -> _paddle.Tensor:
    """Images or volumes at the points of `grid`, whose coordinates run from -1 to 1 and name the last axis first.

    Args:
        x: Of shape (batch, channels, height, width), or with a depth too.
        grid: Of shape (batch, rows, columns, 2), or with a depth and 3.
        mode: "bilinear" or "nearest".
        padding_mode: What lies outside: "zeros", "border" or "reflection".
        align_corners: Whether -1 and 1 are the centres of the outer pixels, and not their edges.

    Returns:
        A tensor of shape (batch, channels, rows, columns).

    >>> import paddle.nn.functional as F
    >>> F.grid_sample(paddle.to_tensor([[[[1.0, 3.0]]]]), paddle.zeros([1, 1, 1, 2])).item()
    2.0"""
from paddle import group_norm as group_norm
def gumbel_softmax(x: _paddle.Tensor, temperature: _b.float = ..., hard: _b.bool = False, axis: _b.int = -1, name: _b.str | None = None) -> _paddle.Tensor:
    """A relaxed sample of the categories with logits `x`. A `hard` one is one-hot, with the relaxed one's gradient."""
def hardshrink(x: _paddle.Tensor, threshold: _b.float = ..., name: _b.str | None = None) -> _paddle.Tensor:
    """Zero within `threshold` of zero, and `x` elsewhere."""
def hardsigmoid(x: _paddle.Tensor, slope: _b.float = ..., offset: _b.float = ..., name: _b.str | None = None) -> _paddle.Tensor:
    """`slope * x + offset`, clipped to [0, 1]."""
def hardswish(x: _paddle.Tensor, name: _b.str | None = None) -> _paddle.Tensor:
    """`x * relu6(x + 3) / 6`."""
def hardtanh(x: _paddle.Tensor, min: _b.float = ..., max: _b.float = ..., name: _b.str | None = None) -> _paddle.Tensor:
    """`x` clipped to [min, max]."""
def hardtanh_(x: _paddle.Tensor, min: _b.float = ..., max: _b.float = ..., name: _b.str | None = None) -> _paddle.Tensor:
    """`hardtanh`, written into `x`."""
def hinge_embedding_loss(input: _paddle.Tensor, label: _paddle.Tensor, margin: _b.float = ..., reduction: _b.str = 'mean', name: _b.str | None = None) -> _paddle.Tensor:
    """`input` where the label is 1, and `max(0, margin - input)` where it is -1."""
def hsigmoid_loss(input: _paddle.Tensor, label: _paddle.Tensor, num_classes: _b.int, weight: _paddle.Tensor, bias: _paddle.Tensor | None = None, path_table: _paddle.Tensor | None = None, path_code: _paddle.Tensor | None = None, is_sparse: _b.bool = False, name: _b.str | None = None) -> _paddle.Tensor:
    """The logistic losses along each label's path through a binary tree, which by default is the complete one.

    `path_table` names the nodes of each path, padded with -1, and `path_code` the branch that is taken at each."""
def instance_norm(x: _paddle.Tensor, running_mean: _paddle.Tensor | None = None, running_var: _paddle.Tensor | None = None, weight: _paddle.Tensor | None = None, bias: _paddle.Tensor | None = None, use_input_stats: _b.bool = True, momentum: _b.float = ..., eps: _b.float = ..., data_format: _b.str = 'NCHW', name: _b.str | None = None) -> _paddle.Tensor:
    """Normalises each channel of each sample. As in Paddle, running statistics play no part."""
def interpolate(x: _paddle.Tensor, size: _t.Any = None, scale_factor: _t.Any = None, mode: _b.str = 'nearest', align_corners: _b.bool = False, align_mode: _b.int = 0, data_format: _b.str | None = None, recompute_scale_factor: _b.bool | None = None, antialias: _b.bool = False, name: _b.str | None = None) -> _paddle.Tensor:
    """Resizes sequences, images or volumes to `size`, or by `scale_factor`.

    Args:
        x: A batch with channels, and one to three axes of space.
        size: The new sizes of space.
        scale_factor: A factor, or one for each axis of space, in the place of `size`.
        mode: "nearest", "linear", "bilinear", "trilinear", "bicubic" or "area".
        align_corners: Whether the centres of the outer pixels keep their places.
        align_mode: With 1 and no `align_corners`, linear modes measure from the first pixel and not from its edge.
        data_format: Where the channels are. By default they follow the batch.
        antialias: Whether shrinking averages over all the pixels that it passes.

    >>> import paddle.nn.functional as F
    >>> F.interpolate(paddle.to_tensor([[[[1.0, 2.0]]]]), size=[1, 4]).tolist()
    [[[[1.0, 1.0, 2.0, 2.0]]]]"""
def kl_div(input: _paddle.Tensor, label: _paddle.Tensor, reduction: _b.str = 'mean', log_target: _b.bool = False, name: _b.str | None = None) -> _paddle.Tensor:
    """The Kullback-Leibler divergence of `label` from the log-probabilities `input`."""
def l1_loss(input: _paddle.Tensor, label: _paddle.Tensor, reduction: _b.str = 'mean', name: _b.str | None = None) -> _paddle.Tensor:
    """The absolute difference.

    Args:
        input, label: Floats of one shape.
        reduction: "mean", "sum" or "none".

    >>> import paddle.nn.functional as F
    >>> F.l1_loss(paddle.to_tensor([1.0, -3.0]), paddle.zeros([2]), "sum").item()
    4.0"""
def label_smooth(label: _paddle.Tensor, prior_dist: _paddle.Tensor | None = None, epsilon: _b.float = ..., name: _b.str | None = None) -> _paddle.Tensor:
    """Mixes one-hot labels with a share `epsilon` of `prior_dist`, which is uniform by default."""
from paddle import layer_norm as layer_norm
def leaky_relu(x: _paddle.Tensor, negative_slope: _b.float = ..., name: _b.str | None = None) -> _paddle.Tensor:
    """`x` above zero, and `negative_slope * x` below.

    Args:
        x: Floats of any shape.
        negative_slope: The factor below zero.

    >>> import paddle.nn.functional as F
    >>> F.leaky_relu(paddle.to_tensor([-2.0, 2.0]), 0.25).tolist()
    [-0.5, 2.0]"""
def leaky_relu_(x: _paddle.Tensor, negative_slope: _b.float = ..., name: _b.str | None = None) -> _paddle.Tensor:
    """`leaky_relu`, written into `x`."""
def linear(x: _paddle.Tensor, weight: _paddle.Tensor, bias: _paddle.Tensor | None = None, name: _b.str | None = None) -> _paddle.Tensor:
    """`x @ weight + bias`, for a weight of shape (inputs, outputs).

    Args:
        x: Of shape (..., inputs).
        weight: A matrix.
        bias: A vector of the outputs' size.

    Returns:
        A tensor of shape (..., outputs).

    >>> import paddle.nn.functional as F
    >>> F.linear(paddle.ones([1, 3]), paddle.ones([3, 2]), paddle.ones([2])).tolist()
    [[4.0, 4.0]]"""
def local_response_norm(x: _paddle.Tensor, size: _b.int, alpha: _b.float = ..., beta: _b.float = ..., k: _b.float = ..., data_format: _b.str = 'NCHW', name: _b.str | None = None) -> _paddle.Tensor:
    """Divides by `(k + alpha * the mean square of size neighbouring channels) ** beta`."""
def log_loss(input: _paddle.Tensor, label: _paddle.Tensor, epsilon: _b.float = ..., name: _b.str | None = None) -> _paddle.Tensor:
    """The cross-entropy of each probability, with `epsilon` added inside the logarithms."""
def log_sigmoid(x: _paddle.Tensor, name: _b.str | None = None) -> _paddle.Tensor:
    """`log(sigmoid(x))`."""
def log_softmax(x: _paddle.Tensor, axis: _b.int = -1, dtype: _t.Any = None, name: _b.str | None = None) -> _paddle.Tensor:
    """The logarithm of `softmax`.

    Args:
        x: Floats of any shape.
        axis: The axis that holds the classes.
        dtype: The type to compute in.

    Returns:
        A tensor with the shape of `x`, which stays finite where a probability would round to zero.

    >>> import paddle.nn.functional as F
    >>> F.log_softmax(paddle.to_tensor([0.0, -200.0])).tolist()
    [0.0, -200.0]"""
logsigmoid = _paddle_nn_functional.log_sigmoid
def lp_pool1d(x: _paddle.Tensor, norm_type: _b.float, kernel_size: _t.Any, stride: _t.Any = None, padding: _t.Any = 0, ceil_mode: _b.bool = False, data_format: _b.str = 'NCL', name: _b.str | None = None) -> _paddle.Tensor:
    """The root of the sum of powers over each window of a sequence."""
def lp_pool2d(x: _paddle.Tensor, norm_type: _b.float, kernel_size: _t.Any, stride: _t.Any = None, padding: _t.Any = 0, ceil_mode: _b.bool = False, data_format: _b.str = 'NCHW', name: _b.str | None = None) -> _paddle.Tensor:
    """The root of the sum of powers over each window of an image."""
def margin_cross_entropy(logits: _paddle.Tensor, label: _paddle.Tensor, margin1: _b.float = ..., margin2: _b.float = ..., margin3: _b.float = ..., scale: _b.float = ..., group: _t.Any = None, return_softmax: _b.bool = False, reduction: _b.str | None = 'mean') -> _t.Any:
    """The cross-entropy of scaled cosines, the label's being `cos(margin1 * angle + margin2) - margin3`.

    The ranks of `group`, by default all, hold the same rows and labels, and the classes one slice after another.
    With `group=False` each rank has all classes."""
def margin_ranking_loss(input: _paddle.Tensor, other: _paddle.Tensor, label: _paddle.Tensor, margin: _b.float = ..., reduction: _b.str = 'mean', name: _b.str | None = None) -> _paddle.Tensor:
    """`max(0, margin - label * (input - other))`."""
def max_pool1d(x: _paddle.Tensor, kernel_size: _t.Any, stride: _t.Any = None, padding: _t.Any = 0, return_mask: _b.bool = False, ceil_mode: _b.bool = False, name: _b.str | None = None) -> _t.Any:
    """The maximum of each window of a sequence, and with `return_mask` its flat place too."""
def max_pool2d(x: _paddle.Tensor, kernel_size: _t.Any, stride: _t.Any = None, padding: _t.Any = 0, return_mask: _b.bool = False, ceil_mode: _b.bool = False, data_format: _b.str = 'NCHW', name: _b.str | None = None) -> _t.Any:
    """The maximum of each window of an image, and with `return_mask` its flat place too.

    Args:
        x: A batch of images.
        kernel_size: The window: one size, or one for each axis of space.
        stride: The step between windows. By default, their size.
        padding: Added at both ends of each axis of space: a number, a list, "SAME" or "VALID".
        return_mask: Whether the result is a pair, with the place of each maximum.
        ceil_mode: Whether a last window that hangs over the edge counts.
        data_format: "NCHW" for (batch, channels, height, width), or "NHWC".

    >>> import paddle.nn.functional as F
    >>> F.max_pool2d(paddle.to_tensor([[[[1.0, 4.0], [3.0, 2.0]]]]), 2).item()
    4.0"""
def max_pool3d(x: _paddle.Tensor, kernel_size: _t.Any, stride: _t.Any = None, padding: _t.Any = 0, return_mask: _b.bool = False, ceil_mode: _b.bool = False, data_format: _b.str = 'NCDHW', name: _b.str | None = None) -> _t.Any:
    """The maximum of each window of a volume, and with `return_mask` its flat place too."""
def max_unpool1d(x: _paddle.Tensor, indices: _paddle.Tensor, kernel_size: _t.Any, stride: _t.Any = None, padding: _t.Any = 0, data_format: _b.str = 'NCL', output_size: _t.Any = None, name: _b.str | None = None) -> _paddle.Tensor:
    """Puts maxima back at their places in a sequence of zeros."""
def max_unpool2d(x: _paddle.Tensor, indices: _paddle.Tensor, kernel_size: _t.Any, stride: _t.Any = None, padding: _t.Any = 0, data_format: _b.str = 'NCHW', output_size: _t.Any = None, name: _b.str | None = None) -> _paddle.Tensor:
    """Puts maxima back at their places in an image of zeros."""
def max_unpool3d(x: _paddle.Tensor, indices: _paddle.Tensor, kernel_size: _t.Any, stride: _t.Any = None, padding: _t.Any = 0, data_format: _b.str = 'NCDHW', output_size: _t.Any = None, name: _b.str | None = None) -> _paddle.Tensor:
    """Puts maxima back at their places in a volume of zeros."""
def maxout(x: _paddle.Tensor, groups: _b.int, axis: _b.int = 1, name: _b.str | None = None) -> _paddle.Tensor:
    """The maximum of each run of `groups` channels of an image."""
def mish(x: _paddle.Tensor, name: _b.str | None = None) -> _paddle.Tensor:
    """`x * tanh(softplus(x))`."""
def moe_permute(hidden_states: _paddle.Tensor, scale: _paddle.Tensor | None, expert_routemap_topk: _paddle.Tensor, expert_prob_topk: _paddle.Tensor, num_experts: _b.int, tokens_per_expert: _abc.Sequence[_b.int], padding_alignment: _b.int, do_gather: _b.bool = True, using_ue8m0_scale: _b.bool = False, return_expert_indices: _b.bool = False, override_buffer_size: _b.int = -1, name: _b.str | None = None) -> _b.tuple[_paddle.Tensor, _paddle.Tensor, _paddle.Tensor, _paddle.Tensor]:
    """Copies each token to a row of each of its experts. An expert's rows are in the tokens' order.

    Args:
        hidden_states: [tokens, width].
        scale: A row for each token that moves with it, such as the scales of float8; or None.
        expert_routemap_topk: [tokens, k] distinct experts of each token, with -1 for none.
        expert_prob_topk: Their weights.
        tokens_per_expert: How many tokens each expert has. Zeros fill its rows to a multiple of `padding_alignment`.

    Returns:
        The rows; [tokens, num_experts] with the row of each pair, or -1; the rows' weights; and their scales, if any."""
def moe_unpermute(hidden_states_unzipped: _paddle.Tensor, zipped_expertwise_rowmap: _paddle.Tensor, expert_routemap_topk: _paddle.Tensor, token_prob_unzipped: _paddle.Tensor, total_zipped_tokens: _b.int, num_experts: _b.int, using_mix_precision: _b.bool = True, using_weighted_combine: _b.bool = False, name: _b.str | None = None) -> _b.tuple[_paddle.Tensor, _paddle.Tensor]:
    """The sum of each token's rows, and their [tokens, k] weights. The first four arguments are as in `moe_permute`.

    With `using_weighted_combine` each row is multiplied by its weight. Narrow floats are always summed in float32."""
def mse_loss(input: _paddle.Tensor, label: _paddle.Tensor, reduction: _b.str = 'mean', name: _b.str | None = None) -> _paddle.Tensor:
    """The squared difference.

    Args:
        input, label: Floats of one shape.
        reduction: "mean", "sum" or "none".

    >>> import paddle.nn.functional as F
    >>> F.mse_loss(paddle.to_tensor([1.0, 3.0]), paddle.zeros([2])).item()
    5.0"""
def multi_label_margin_loss(input: _paddle.Tensor, label: _paddle.Tensor, reduction: _b.str = 'mean', name: _b.str | None = None) -> _paddle.Tensor:
    """The hinges of the other classes' scores against each label's. A row's labels end at its first -1."""
def multi_label_soft_margin_loss(input: _paddle.Tensor, label: _paddle.Tensor, weight: _paddle.Tensor | None = None, reduction: _b.str = 'mean', name: _b.str | None = None) -> _paddle.Tensor:
    """The binary cross-entropy of logits, averaged over the classes on the last axis."""
def multi_margin_loss(input: _paddle.Tensor, label: _paddle.Tensor, p: _b.int = 1, margin: _b.float = ..., weight: _paddle.Tensor | None = None, reduction: _b.str = 'mean', name: _b.str | None = None) -> _paddle.Tensor:
    """The mean hinge, to the power `p`, of the other classes' scores against the label's."""
def nll_loss(input: _paddle.Tensor, label: _paddle.Tensor, weight: _paddle.Tensor | None = None, ignore_index: _b.int = -100, reduction: _b.str = 'mean', name: _b.str | None = None) -> _paddle.Tensor:
    """Minus the log-probability of each label. The classes are on axis 1."""
def normalize(x: _paddle.Tensor, p: _b.float = 2, axis: _b.int = 1, epsilon: _b.float = ..., out: _paddle.Tensor | None = None, name: _b.str | None = None) -> _paddle.Tensor:
    """`x` over its `p`-norm along `axis`, or over `epsilon` where the norm is smaller.

    Args:
        x: Floats.
        p: The order of the norm.
        axis: The axis of the vectors.
        epsilon: The least divisor.

    >>> import paddle.nn.functional as F
    >>> F.normalize(paddle.to_tensor([[0.0, 5.0]])).tolist()
    [[0.0, 1.0]]"""
def npair_loss(anchor: _paddle.Tensor, positive: _paddle.Tensor, labels: _paddle.Tensor, l2_reg: _b.float = ...) -> _paddle.Tensor:
    """The cross-entropy of the similarities of anchors to positives against equal labels, plus a penalty on lengths."""
def one_hot(x: _paddle.Tensor, num_classes: _t.Any = -1, name: _b.str | None = None) -> _paddle.Tensor:
    """A float32 row for each index, with a 1 there. By default the rows reach the largest index.

    Args:
        x: Integers from 0.
        num_classes: The length of a row.

    Returns:
        A tensor of shape `x.shape + [num_classes]`.

    >>> import paddle.nn.functional as F
    >>> F.one_hot(paddle.to_tensor([2]), 3).tolist()
    [[0.0, 0.0, 1.0]]"""
def pad(x: _paddle.Tensor, pad: _t.Any, mode: _b.str = 'constant', value: _t.Any = ..., data_format: _b.str | None = None, pad_from_left_axis: _b.bool = True, name: _b.str | None = None) -> _paddle.Tensor:
    """Pads `x` by pairs of amounts, which start at the last axis of space and go left.

    In constant mode, a pair for every axis starts at the first one if `pad_from_left_axis`.

    Args:
        x: Any tensor.
        pad: Amounts before and after, as in [left, right, top, bottom] for images.
        mode: "constant", "reflect", "replicate" or "circular".
        value: What constant mode fills in.
        data_format: Where the channels are. By default they follow the batch.

    >>> import paddle.nn.functional as F
    >>> F.pad(paddle.ones([1, 1, 2, 2]), [1, 1, 0, 3]).shape
    paddle.Size([1, 1, 5, 4])"""
def pairwise_distance(x: _paddle.Tensor, y: _paddle.Tensor, p: _b.float = ..., epsilon: _b.float = ..., keepdim: _b.bool = False, name: _b.str | None = None) -> _paddle.Tensor:
    """The `p`-norm of `x - y + epsilon` along the last axis."""
from paddle import pdist as pdist
def pixel_shuffle(x: _paddle.Tensor, upscale_factor: _b.int, data_format: _b.str = 'NCHW', name: _b.str | None = None) -> _paddle.Tensor:
    """Turns each run of `upscale_factor ** 2` channels into a square of pixels."""
def pixel_unshuffle(x: _paddle.Tensor, downscale_factor: _b.int, data_format: _b.str = 'NCHW', name: _b.str | None = None) -> _paddle.Tensor:
    """The inverse of `pixel_shuffle`."""
def poisson_nll_loss(input: _paddle.Tensor, label: _paddle.Tensor, log_input: _b.bool = True, full: _b.bool = False, epsilon: _b.float = ..., reduction: _b.str = 'mean', name: _b.str | None = None) -> _paddle.Tensor:
    """The negative log-likelihood of counts under Poisson rates. `full` adds Stirling's estimate of the factorial."""
def prelu(x: _paddle.Tensor, weight: _paddle.Tensor, data_format: _b.str = 'NCHW', name: _b.str | None = None) -> _paddle.Tensor:
    """`x` above zero and `weight * x` below, with one weight in all or one for each channel."""
def relu(x: _paddle.Tensor, name: _b.str | None = None) -> _paddle.Tensor:
    """`max(x, 0)`.

    Args:
        x: Floats of any shape.

    >>> import paddle.nn.functional as F
    >>> F.relu(paddle.to_tensor([-1.0, 2.0])).tolist()
    [0.0, 2.0]"""
def relu6(x: _paddle.Tensor, name: _b.str | None = None) -> _paddle.Tensor:
    """`x` clipped to [0, 6]."""
def relu_(x: _paddle.Tensor, name: _b.str | None = None) -> _paddle.Tensor:
    """`relu`, written into `x`."""
def rms_norm(input: _paddle.Tensor, normalized_shape: _t.Any, weight: _paddle.Tensor | None = None, eps: _b.float = ..., name: _b.str | None = None) -> _b.tuple[_paddle.Tensor, _paddle.Tensor]:
    """`input` over its root mean square in the last axes, and the factor that each row was multiplied by."""
def rnnt_loss(input: _paddle.Tensor, label: _paddle.Tensor, input_lengths: _paddle.Tensor, label_lengths: _paddle.Tensor, blank: _b.int = 0, fastemit_lambda: _b.float = ..., reduction: _b.str = 'mean', name: _b.str | None = None) -> _paddle.Tensor:
    """The transducer loss of log-probabilities shaped (batch, time, labels + 1, classes)."""
def rrelu(x: _paddle.Tensor, lower: _b.float = ..., upper: _b.float = ..., training: _b.bool = True, name: _b.str | None = None) -> _paddle.Tensor:
    """A leaky ReLU whose slopes are drawn from [lower, upper] in training, and are the midpoint otherwise."""
def scaled_dot_product_attention(query: _paddle.Tensor, key: _paddle.Tensor, value: _paddle.Tensor, attn_mask: _paddle.Tensor | None = None, dropout_p: _b.float = ..., is_causal: _b.bool = False, training: _b.bool = True, backend: _b.str | None = None, scale: _b.float | None = None, enable_gqa: _b.bool = True, name: _b.str | None = None) -> _paddle.Tensor:
    """Attention over ([batch,] length, heads, width). A boolean mask says what is seen, and another is added.

    Args:
        query, key, value: Keys and values have one length.
        attn_mask: It broadcasts to (batch, heads, queries, keys).
        dropout_p: The share of weights to drop, if `training`.
        is_causal: Whether a query sees no later key.
        scale: The factor on the scores. By default, one over the root of the width.
        enable_gqa: Whether keys and values may have fewer heads, which queries share.

    Returns:
        A tensor like `query`, with the width of `value`.

    >>> import paddle.nn.functional as F
    >>> x = paddle.ones([2, 5, 4, 8])
    >>> F.scaled_dot_product_attention(x, x, x, is_causal=True).shape
    paddle.Size([2, 5, 4, 8])"""
def sdp_kernel(enable_math: _b.bool = False, enable_flash: _b.bool = True, enable_mem_efficient: _b.bool = True) -> _t.Any:
    """Chooses among Paddle's attention kernels, which agree in their results. Oarlock has one."""
def selu(x: _paddle.Tensor, scale: _b.float = ..., alpha: _b.float = ..., name: _b.str | None = None) -> _paddle.Tensor:
    """`scale * elu(x, alpha)`."""
def sequence_mask(x: _paddle.Tensor, maxlen: _t.Any = None, dtype: _t.Any = 'int64', name: _b.str | None = None) -> _paddle.Tensor:
    """For each length in `x`, a row of that many ones, followed by zeros up to `maxlen` or the longest."""
from paddle import sigmoid as sigmoid
def sigmoid_focal_loss(logit: _paddle.Tensor, label: _paddle.Tensor, normalizer: _paddle.Tensor | None = None, alpha: _b.float = ..., gamma: _b.float = ..., reduction: _b.str = 'sum', name: _b.str | None = None) -> _paddle.Tensor:
    """Binary cross-entropy of logits, in which well-classified elements count less by the power `gamma`."""
def silu(x: _paddle.Tensor, inplace: _b.bool = False, name: _b.str | None = None) -> _paddle.Tensor:
    """`x * sigmoid(x)`."""
def smooth_l1_loss(input: _paddle.Tensor, label: _paddle.Tensor, reduction: _b.str = 'mean', delta: _b.float = ..., is_huber: _b.bool = True, name: _b.str | None = None) -> _paddle.Tensor:
    """Quadratic within `delta` of the label and linear beyond, with a slope of `delta` if `is_huber`, else of 1."""
def soft_margin_loss(input: _paddle.Tensor, label: _paddle.Tensor, reduction: _b.str = 'mean', name: _b.str | None = None) -> _paddle.Tensor:
    """`log(1 + exp(-label * input))`, for labels of 1 and -1."""
def softmax(x: _paddle.Tensor, axis: _b.int = -1, dtype: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None) -> _paddle.Tensor:
    """Probabilities along `axis`, after a cast to `dtype` if one is given.

    Args:
        x: Floats of any shape.
        axis: The axis that holds the classes.
        dtype: The type to compute in.

    Returns:
        Probabilities with the shape of `x`, which sum to one along `axis`.

    >>> import paddle.nn.functional as F
    >>> F.softmax(paddle.zeros([4])).tolist()
    [0.25, 0.25, 0.25, 0.25]"""
def softmax_(x: _paddle.Tensor, axis: _b.int = -1, dtype: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None) -> _paddle.Tensor:
    """`softmax`, written into `x`."""
def softmax_with_cross_entropy(logits: _paddle.Tensor, label: _paddle.Tensor, soft_label: _b.bool = False, ignore_index: _b.int = -100, numeric_stable_mode: _b.bool = True, return_softmax: _b.bool = False, axis: _b.int = -1) -> _t.Any:
    """The cross-entropy of each row, with the class axis kept, and the probabilities if they are asked for."""
def softplus(x: _paddle.Tensor, beta: _b.float = 1, threshold: _b.float = 20, name: _b.str | None = None) -> _paddle.Tensor:
    """`log(1 + exp(beta * x)) / beta`, or `x` itself where `beta * x` exceeds `threshold`."""
def softshrink(x: _paddle.Tensor, threshold: _b.float = ..., name: _b.str | None = None) -> _paddle.Tensor:
    """`x` moved towards zero by at most `threshold`."""
def softsign(x: _paddle.Tensor, name: _b.str | None = None) -> _paddle.Tensor:
    """`x / (1 + |x|)`."""
def sparse_attention(query: _paddle.Tensor, key: _paddle.Tensor, value: _paddle.Tensor, sparse_csr_offset: _paddle.Tensor, sparse_csr_columns: _paddle.Tensor, key_padding_mask: _paddle.Tensor | None = None, attn_mask: _paddle.Tensor | None = None, name: _b.str | None = None) -> _paddle.Tensor:
    """Attention over (batch, heads, length, width), between the pairs in a CSR pattern that no mask has a zero for."""
def square_error_cost(input: _paddle.Tensor, label: _paddle.Tensor) -> _paddle.Tensor:
    """The squared difference of each pair of elements."""
def swiglu(x: _paddle.Tensor, y: _paddle.Tensor | None = None, name: _b.str | None = None) -> _paddle.Tensor:
    """`silu(x) * y`. Without `y`, the two are the halves of the last axis of `x`."""
def swish(x: _paddle.Tensor, name: _b.str | None = None) -> _paddle.Tensor:
    """Another name for `silu`."""
from paddle import tanh as tanh
def tanhshrink(x: _paddle.Tensor, name: _b.str | None = None) -> _paddle.Tensor:
    """`x - tanh(x)`."""
def temporal_shift(x: _paddle.Tensor, seg_num: _b.int, shift_ratio: _b.float = ..., name: _b.str | None = None, data_format: _b.str = 'NCHW') -> _paddle.Tensor:
    """In clips of `seg_num` frames, takes one share of the channels from the frame before, and one from the next."""
def thresholded_relu(x: _paddle.Tensor, threshold: _b.float = ..., value: _b.float = ..., name: _b.str | None = None) -> _paddle.Tensor:
    """`x` above `threshold`, and `value` elsewhere."""
def thresholded_relu_(x: _paddle.Tensor, threshold: _b.float = ..., value: _b.float = ..., name: _b.str | None = None) -> _paddle.Tensor:
    """`thresholded_relu`, written into `x`."""
def triplet_margin_loss(input: _paddle.Tensor, positive: _paddle.Tensor, negative: _paddle.Tensor, margin: _b.float = ..., p: _b.float = 2, epsilon: _b.float = ..., swap: _b.bool = False, reduction: _b.str = 'mean', name: _b.str | None = None) -> _paddle.Tensor:
    """`triplet_margin_with_distance_loss` with the `p`-norm."""
def triplet_margin_with_distance_loss(input: _paddle.Tensor, positive: _paddle.Tensor, negative: _paddle.Tensor, distance_function: _abc.Callable[[_paddle.Tensor, _paddle.Tensor], _paddle.Tensor] | None = None, margin: _b.float = ..., swap: _b.bool = False, reduction: _b.str = 'mean', name: _b.str | None = None) -> _paddle.Tensor:
    """How far `negative` is from lying `margin` further away than `positive`; with `swap`, from either of the two."""
def unfold(x: _paddle.Tensor, kernel_sizes: _t.Any, strides: _t.Any = 1, paddings: _t.Any = 0, dilations: _t.Any = 1, name: _b.str | None = None) -> _paddle.Tensor:
    """The patches of images as columns: (batch, channels * pixels of a patch, patches)."""
def upsample(x: _paddle.Tensor, size: _t.Any = None, scale_factor: _t.Any = None, mode: _b.str = 'nearest', align_corners: _b.bool = False, align_mode: _b.int = 0, data_format: _b.str | None = None, name: _b.str | None = None) -> _paddle.Tensor:
    """An older name of `interpolate`."""
def zeropad2d(x: _paddle.Tensor, padding: _t.Any, data_format: _b.str = 'NCHW', name: _b.str | None = None) -> _paddle.Tensor:
    """Pads images with zeros at the left, right, top and bottom."""
