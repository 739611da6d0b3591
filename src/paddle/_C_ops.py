"""Paddle's internal operators, as libraries call them. Each is the operator of that name in a `.json` model file.

Arguments go by position. A name that ends in `_` writes its first result into its first argument.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import paddle
from oarlock import ops
from oarlock.formats.operators import PIR
from paddle._operator_calls import results_of
from paddle.tensor._publish import in_place

_POOLING = "x kernel_size strides paddings ceil_mode exclusive data_format pooling_type global_pooling adaptive"

# The arguments of the operators that don't take them in their readers' order. `_` changes no result.
_ORDERS = {
    "arange": "start end step dtype _",
    "argsort": "x axis descending _",
    "assign_value": "shape dtype values _",
    "batch_norm": (
        "x mean variance scale bias is_test momentum epsilon data_format use_global_stats trainable_statistics"
    ),
    "bitwise_left_shift": "x y _",
    "class_center_sample": "label num_classes num_samples _ _ nranks fix_seed seed",
    "conv2d_transpose conv3d_transpose depthwise_conv2d_transpose": (
        "x weight strides paddings output_padding output_size padding_algorithm groups dilations data_format"
    ),
    "conv3d depthwise_conv2d": "x weight strides paddings padding_algorithm groups dilations data_format",
    "cross_entropy_with_softmax": "x label soft_label use_softmax _ ignore_index axis",
    "deformable_conv": "x offset weight mask strides paddings dilations deformable_groups groups _",
    "eigvalsh": "x uplo _",
    "embedding": "ids weight padding_idx _",
    "empty": "shape dtype _",
    "empty_like": "x dtype _",
    "eye": "num_rows num_columns dtype _",
    "fractional_max_pool2d fractional_max_pool3d": "x output_size kernel_size random_u _",
    "frobenius_norm prod": "x axis keepdim reduce_all",
    "full": "shape value dtype _",
    "full_like": "x value dtype _",
    "gaussian": "shape mean std seed dtype _",
    "group_norm": "x scale bias epsilon groups data_format",
    "hsigmoid_loss": "x label weight bias paths turns num_classes _ _",
    "interp_antialias bicubic_interp bilinear_interp linear_interp nearest_interp trilinear_interp": (
        "x out_size size_list scale_tensor data_format out_d out_h out_w scale interp_method align_corners align_mode"
    ),
    "linspace": "start stop count dtype _",
    "logspace": "start stop count base dtype _",
    "lp_pool2d": f"{_POOLING} padding_algorithm norm_type",
    "lu_unpack": "x pivots _ _",
    "mish": "x lambda",
    "p_norm": "x porder axis _ keepdim asvector",
    "pad": "x paddings pad_value",
    "pool2d pool3d": f"{_POOLING} padding_algorithm",
    "prelu": "x alpha data_format mode",
    "psroi_pool": "x rois rois_num pooled_height pooled_width _ spatial_scale",
    "randint": "low high shape dtype _",
    "randperm": "n dtype _",
    "repeat_interleave repeat_interleave_with_tensor_index": "x repeats axis _",
    "send_u_recv": "x sources targets reduce_op out_size",
    "send_ue_recv": "x y sources targets message_op reduce_op out_size",
    "slice": "x axes starts ends _ decrease_axis",
    "split_with_num": "x num axis",
    "strided_slice": "x axes starts ends strides",
    "topk": "x k axis largest _",
    "tril_indices": "rows cols offset dtype _",
    "triu_indices": "row col offset dtype _",
    "uniform": "shape dtype min max seed _",
    "uniform_inplace": "x min max seed diag_num _ _",
    "unique": "x _ _ _ axis dtype",
    "unique_consecutive": "x _ _ axis dtype",
    "unpool unpool3d": "x indices ksize strides padding output_size data_format",
    "unstack": "x axis num",
}
ORDERS = {kind: order.split() for kinds, order in _ORDERS.items() for kind in kinds.split()}
_DEFAULTS: dict[str, list[tuple[str, Any]]] = {
    "unique": [("is_sorted", True)],
    **{kind: [("axis", [])] for kind in ("max", "mean", "min", "prod")},
}
# How many results a call gives, where the reader gives another number. What Paddle keeps for a gradient is None.
_RESULTS = {"batch_norm": 6, "hsigmoid_loss": 3, "huber_loss": 1, "roi_pool": 1}

# These are the public functions of the same names.
_PUBLIC = "all amax amin any argmax argmin diagonal expand_as index_put logsumexp matmul roll round sum tanh tril triu"
_FUNCTIONAL = "gelu linear sigmoid softplus"
# Operators that only files have, or whose calls keep state or can't be checked on a CPU.
_FILES_ONLY = """anchor_generator fc full_batch_size_like full_int_array full_with_tensor linear_v2 lrn
    margin_cross_entropy matmul_with_flatten median norm range_v2 rnn set_value slogdet_v2 stft sync_batch_norm"""
_RESHAPING = ("flatten", "reshape", "squeeze", "transpose", "unsqueeze")
_FILE_FAMILIES = ("fused", "plumbing", "quantization")


def is_offered(kind: str) -> bool:
    if kind not in PIR or kind in _FILES_ONLY.split() or "array" in kind:
        return False
    return kind == "assign" or not PIR[kind].function.__module__.endswith(_FILE_FAMILIES)


def parameters_of(kind: str) -> list[str]:
    absent = ["declared", *PIR[kind].terms.optional.split()]
    return ORDERS.get(kind) or [each.name for each in PIR[kind].parameters if each.name not in absent]


def _operator(kind: str) -> Callable[..., Any]:
    names = parameters_of(kind)

    def call(*arguments: Any) -> Any:
        if len(arguments) > len(names) or set(names[len(arguments) :]) - {"_"}:
            raise TypeError(f"_C_ops.{kind} takes {len(names)} arguments ({' '.join(names)}), not {len(arguments)}")
        results = results_of(kind, PIR[kind], [*_DEFAULTS.get(kind, ()), *zip(names, arguments)])
        if kind == "batch_norm":
            for running, moved in zip(arguments[1:3], results[1:]):
                ops.write(running, moved)
        count = _RESULTS.get(kind, len(results))
        return results[0] if count == 1 else (*results, *[None] * count)[:count]

    return call


@functools.cache
def __getattr__(name: str) -> Callable[..., Any]:
    if name in _PUBLIC.split():
        return getattr(paddle, name)
    if name in _FUNCTIONAL.split():
        return getattr(paddle.nn.functional, name)
    if is_offered(name):
        return _operator(name)
    if name in ("assign_value_", "full_"):  # their first argument is only a place for the result
        return in_place(lambda _, *arguments: __getattr__(name[:-1])(*arguments), name, views=True)
    if name.endswith("_") and is_offered(kind := name[:-1]):
        return (
            __getattr__(kind) if kind == "batch_norm" else in_place(__getattr__(kind), name, views=kind in _RESHAPING)
        )
    raise AttributeError(f"Oarlock does not provide paddle._C_ops.{name}")
