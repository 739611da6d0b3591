# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.tensor import attribute as attribute
from paddle.tensor import creation as creation
from paddle.tensor import cumulative as cumulative
from paddle.tensor import exchange as exchange
from paddle.tensor import gathering as gathering
from paddle.tensor import gradients as gradients
from paddle.tensor import in_place as in_place
from paddle.tensor import linalg as linalg
from paddle.tensor import logic as logic
from paddle.tensor import manipulation as manipulation
from paddle.tensor import math as math
from paddle.tensor import methods as methods
from paddle.tensor import norms as norms
from paddle.tensor import patterns as patterns
from paddle.tensor import placing as placing
from paddle.tensor import products as products
from paddle.tensor import random as random
from paddle.tensor import reduction as reduction
from paddle.tensor import sampling as sampling
from paddle.tensor import search as search
from paddle.tensor import selected_rows as selected_rows
from paddle.tensor import sparsity as sparsity
from paddle.tensor import special as special
from paddle.tensor import stat as stat
from paddle.tensor import texts as texts
from paddle.tensor import to_string as to_string
from paddle.tensor import unary as unary
from paddle.tensor import windows as windows
import builtins as _b
import paddle as _paddle
import paddle.nn.layer.layers as _paddle_nn_layer_layers
import typing as _t

from paddle import BFloat16Tensor as BFloat16Tensor
from paddle import BoolTensor as BoolTensor
from paddle import ByteTensor as ByteTensor
from paddle import CharTensor as CharTensor
from paddle import DoubleTensor as DoubleTensor
from paddle import FloatTensor as FloatTensor
from paddle import Generator as Generator
from paddle import HalfTensor as HalfTensor
from paddle import IntTensor as IntTensor
from paddle import LongTensor as LongTensor
from paddle import ShortTensor as ShortTensor
from paddle import Size as Size
from paddle import Tensor as Tensor
from paddle import abs as abs
from paddle import abs_ as abs_
from paddle import acos as acos
from paddle import acos_ as acos_
from paddle import acosh as acosh
from paddle import acosh_ as acosh_
from paddle import add as add
from paddle import add_ as add_
from paddle import add_n as add_n
from paddle import addmm as addmm
from paddle import addmm_ as addmm_
from paddle import all as all
from paddle import allclose as allclose
from paddle import amax as amax
from paddle import amin as amin
from paddle import angle as angle
from paddle import any as any
from paddle import arange as arange
from paddle import argmax as argmax
from paddle import argmin as argmin
from paddle import argsort as argsort
from paddle import argwhere as argwhere
from paddle import as_complex as as_complex
from paddle import as_real as as_real
from paddle import as_strided as as_strided
from paddle import as_tensor as as_tensor
from paddle import asarray as asarray
from paddle import asin as asin
from paddle import asin_ as asin_
from paddle import asinh as asinh
from paddle import asinh_ as asinh_
from paddle import assign as assign
from paddle import atan as atan
from paddle import atan2 as atan2
from paddle import atan_ as atan_
from paddle import atanh as atanh
from paddle import atanh_ as atanh_
from paddle import atleast_1d as atleast_1d
from paddle import atleast_2d as atleast_2d
from paddle import atleast_3d as atleast_3d
from paddle import baddbmm as baddbmm
from paddle import baddbmm_ as baddbmm_
from paddle import bernoulli as bernoulli
from paddle import bernoulli_ as bernoulli_
bfloat16: _paddle.dtype
from paddle import bincount as bincount
from paddle import binomial as binomial
from paddle import bitwise_and as bitwise_and
from paddle import bitwise_and_ as bitwise_and_
bitwise_invert = _paddle.bitwise_not
from paddle import bitwise_invert_ as bitwise_invert_
from paddle import bitwise_left_shift as bitwise_left_shift
from paddle import bitwise_left_shift_ as bitwise_left_shift_
from paddle import bitwise_not as bitwise_not
from paddle import bitwise_not_ as bitwise_not_
from paddle import bitwise_or as bitwise_or
from paddle import bitwise_or_ as bitwise_or_
from paddle import bitwise_right_shift as bitwise_right_shift
from paddle import bitwise_right_shift_ as bitwise_right_shift_
from paddle import bitwise_xor as bitwise_xor
from paddle import bitwise_xor_ as bitwise_xor_
from paddle import block_diag as block_diag
from paddle import bmm as bmm
bool: _paddle.dtype
from paddle import broadcast_shape as broadcast_shape
from paddle import broadcast_shapes as broadcast_shapes
from paddle import broadcast_tensors as broadcast_tensors
broadcast_to = _paddle.expand
from paddle import bucketize as bucketize
from paddle import cartesian_prod as cartesian_prod
from paddle import cast as cast
from paddle import cast_ as cast_
cat = _paddle.concat
from paddle import cauchy_ as cauchy_
from paddle import cdist as cdist
cdouble: _paddle.dtype
from paddle import ceil as ceil
from paddle import ceil_ as ceil_
cfloat: _paddle.dtype
from paddle import check_shape as check_shape
from paddle import chunk as chunk
clamp = _paddle.clip
from paddle import clamp_ as clamp_
from paddle import clip as clip
from paddle import clip_ as clip_
from paddle import clone as clone
from paddle import column_stack as column_stack
from paddle import combinations as combinations
from paddle import complex as complex
complex128: _paddle.dtype
complex64: _paddle.dtype
from paddle import concat as concat
concatenate = _paddle.concat
from paddle import conj as conj
from paddle import copysign as copysign
from paddle import copysign_ as copysign_
from paddle import cos as cos
from paddle import cos_ as cos_
from paddle import cosh as cosh
from paddle import cosh_ as cosh_
from paddle import count_nonzero as count_nonzero
from paddle import create_tensor as create_tensor
from paddle import crop as crop
from paddle import cross as cross
from paddle import cummax as cummax
from paddle import cummin as cummin
from paddle import cumprod as cumprod
from paddle import cumprod_ as cumprod_
from paddle import cumsum as cumsum
from paddle import cumsum_ as cumsum_
from paddle import cumulative_trapezoid as cumulative_trapezoid
from paddle import deg2rad as deg2rad
from paddle import diag as diag
from paddle import diag_embed as diag_embed
from paddle import diagflat as diagflat
from paddle import diagonal as diagonal
from paddle import diagonal_scatter as diagonal_scatter
from paddle import diff as diff
from paddle import digamma as digamma
from paddle import digamma_ as digamma_
from paddle import dist as dist
div = _paddle.divide
from paddle import div_ as div_
from paddle import divide as divide
from paddle import divide_ as divide_
from paddle import dot as dot
double: _paddle.dtype
from paddle import dsplit as dsplit
from paddle import dstack as dstack
from paddle import dtype as dtype
e: _b.float
from paddle import einsum as einsum
from paddle import empty as empty
from paddle import empty_like as empty_like
eq = _paddle.equal
from paddle import equal as equal
from paddle import equal_ as equal_
from paddle import equal_all as equal_all
from paddle import erf as erf
from paddle import erf_ as erf_
from paddle import erfinv as erfinv
from paddle import erfinv_ as erfinv_
from paddle import exp as exp
from paddle import exp_ as exp_
from paddle import expand as expand
from paddle import expand_as as expand_as
from paddle import expm1 as expm1
from paddle import expm1_ as expm1_
from paddle import exponential_ as exponential_
from paddle import eye as eye
from paddle import fill_ as fill_
from paddle import fill_diagonal_ as fill_diagonal_
from paddle import fill_diagonal_tensor as fill_diagonal_tensor
from paddle import fill_diagonal_tensor_ as fill_diagonal_tensor_
from paddle import finfo as finfo
from paddle import flatten as flatten
from paddle import flatten_ as flatten_
from paddle import flip as flip
float: _paddle.dtype
float16: _paddle.dtype
float32: _paddle.dtype
float64: _paddle.dtype
float8_e4m3fn: _paddle.dtype
float8_e5m2: _paddle.dtype
from paddle import floor as floor
from paddle import floor_ as floor_
from paddle import floor_divide as floor_divide
from paddle import floor_divide_ as floor_divide_
floor_mod = _paddle.remainder
from paddle import floor_mod_ as floor_mod_
from paddle import fmax as fmax
from paddle import fmin as fmin
from paddle import frac as frac
from paddle import frac_ as frac_
from paddle import frexp as frexp
from paddle import from_dlpack as from_dlpack
from paddle import from_numpy as from_numpy
from paddle import full as full
from paddle import full_like as full_like
from paddle import gammainc as gammainc
from paddle import gammainc_ as gammainc_
from paddle import gammaincc as gammaincc
from paddle import gammaincc_ as gammaincc_
gammaln = _paddle.lgamma
from paddle import gammaln_ as gammaln_
from paddle import gather as gather
from paddle import gather_nd as gather_nd
from paddle import gaussian as gaussian
from paddle import gcd as gcd
from paddle import gcd_ as gcd_
ge = _paddle.greater_equal
from paddle import geometric_ as geometric_
ger = _paddle.outer
from paddle import get_cuda_rng_state as get_cuda_rng_state
from paddle import get_default_dtype as get_default_dtype
from paddle import get_rng_state as get_rng_state
greater = _paddle.greater_than
from paddle import greater_equal as greater_equal
from paddle import greater_equal_ as greater_equal_
from paddle import greater_than as greater_than
from paddle import greater_than_ as greater_than_
gt = _paddle.greater_than
half: _paddle.dtype
from paddle import heaviside as heaviside
from paddle import histogram as histogram
from paddle import histogram_bin_edges as histogram_bin_edges
from paddle import histogramdd as histogramdd
from paddle import hsplit as hsplit
from paddle import hstack as hstack
from paddle import hypot as hypot
from paddle import hypot_ as hypot_
from paddle import i0 as i0
from paddle import i0_ as i0_
from paddle import i0e as i0e
from paddle import i1 as i1
from paddle import i1e as i1e
from paddle import iinfo as iinfo
from paddle import imag as imag
from paddle import increment as increment
from paddle import index_add as index_add
from paddle import index_add_ as index_add_
from paddle import index_fill as index_fill
from paddle import index_fill_ as index_fill_
from paddle import index_put as index_put
from paddle import index_put_ as index_put_
from paddle import index_sample as index_sample
from paddle import index_select as index_select
inf: _b.float
from paddle import inner as inner
int: _paddle.dtype
int16: _paddle.dtype
int32: _paddle.dtype
int64: _paddle.dtype
int8: _paddle.dtype
from paddle import is_complex as is_complex
from paddle import is_empty as is_empty
from paddle import is_floating_point as is_floating_point
from paddle import is_integer as is_integer
from paddle import is_tensor as is_tensor
from paddle import isclose as isclose
from paddle import isfinite as isfinite
from paddle import isin as isin
from paddle import isinf as isinf
from paddle import isnan as isnan
from paddle import isneginf as isneginf
from paddle import isposinf as isposinf
from paddle import isreal as isreal
from paddle import kron as kron
from paddle import kthvalue as kthvalue
from paddle import lcm as lcm
from paddle import lcm_ as lcm_
from paddle import ldexp as ldexp
from paddle import ldexp_ as ldexp_
le = _paddle.less_equal
from paddle import lerp as lerp
from paddle import lerp_ as lerp_
less = _paddle.less_than
from paddle import less_ as less_
from paddle import less_equal as less_equal
from paddle import less_equal_ as less_equal_
from paddle import less_than as less_than
from paddle import less_than_ as less_than_
from paddle import lgamma as lgamma
from paddle import lgamma_ as lgamma_
from paddle import linspace as linspace
from paddle import log as log
from paddle import log10 as log10
from paddle import log10_ as log10_
from paddle import log1p as log1p
from paddle import log1p_ as log1p_
from paddle import log2 as log2
from paddle import log2_ as log2_
from paddle import log_ as log_
from paddle import log_normal as log_normal
from paddle import log_normal_ as log_normal_
from paddle import logaddexp as logaddexp
from paddle import logcumsumexp as logcumsumexp
from paddle import logical_and as logical_and
from paddle import logical_and_ as logical_and_
from paddle import logical_not as logical_not
from paddle import logical_not_ as logical_not_
from paddle import logical_or as logical_or
from paddle import logical_or_ as logical_or_
from paddle import logical_xor as logical_xor
from paddle import logical_xor_ as logical_xor_
from paddle import logit as logit
from paddle import logit_ as logit_
from paddle import logspace as logspace
from paddle import logsumexp as logsumexp
long: _paddle.dtype
lt = _paddle.less_than
manual_seed = _paddle.seed
from paddle import masked_fill as masked_fill
from paddle import masked_fill_ as masked_fill_
from paddle import masked_scatter as masked_scatter
from paddle import masked_scatter_ as masked_scatter_
from paddle import masked_select as masked_select
from paddle import matmul as matmul
from paddle import matrix_transpose as matrix_transpose
from paddle import max as max
from paddle import maximum as maximum
from paddle import mean as mean
from paddle import median as median
from paddle import meshgrid as meshgrid
from paddle import min as min
from paddle import minimum as minimum
from paddle import mm as mm
mod = _paddle.remainder
from paddle import mod_ as mod_
from paddle import mode as mode
from paddle import moveaxis as moveaxis
from paddle import msort as msort
mul = _paddle.multiply
from paddle import mul_ as mul_
from paddle import multi_dot as multi_dot
from paddle import multigammaln as multigammaln
from paddle import multigammaln_ as multigammaln_
from paddle import multinomial as multinomial
from paddle import multiplex as multiplex
from paddle import multiply as multiply
from paddle import multiply_ as multiply_
from paddle import mv as mv
nan: _b.float
from paddle import nan_to_num as nan_to_num
from paddle import nan_to_num_ as nan_to_num_
from paddle import nanmean as nanmean
from paddle import nanmedian as nanmedian
from paddle import nanquantile as nanquantile
from paddle import nansum as nansum
from paddle import narrow as narrow
ne = _paddle.not_equal
from paddle import neg as neg
from paddle import neg_ as neg_
negative = _paddle.neg
newaxis: _t.Any
from paddle import nextafter as nextafter
from paddle import nonzero as nonzero
from paddle import norm as norm
from paddle import normal as normal
from paddle import normal_ as normal_
from paddle import not_equal as not_equal
from paddle import not_equal_ as not_equal_
from paddle import numel as numel
from paddle import ones as ones
from paddle import ones_like as ones_like
from paddle import outer as outer
from paddle import pdist as pdist
from paddle import permute as permute
pi: _b.float
from paddle import poisson as poisson
from paddle import polar as polar
from paddle import polygamma as polygamma
from paddle import polygamma_ as polygamma_
from paddle import positive as positive
from paddle import pow as pow
from paddle import pow_ as pow_
from paddle import prod as prod
pstring: _paddle_nn_layer_layers.TextType
from paddle import put_along_axis as put_along_axis
from paddle import put_along_axis_ as put_along_axis_
from paddle import quantile as quantile
from paddle import rad2deg as rad2deg
from paddle import rand as rand
from paddle import rand_like as rand_like
from paddle import randint as randint
from paddle import randint_like as randint_like
from paddle import randn as randn
from paddle import randn_like as randn_like
from paddle import randperm as randperm
from paddle import range as range
from paddle import rank as rank
from paddle import ravel as ravel
raw: _paddle_nn_layer_layers.TextType
from paddle import real as real
from paddle import reciprocal as reciprocal
from paddle import reciprocal_ as reciprocal_
from paddle import reduce_as as reduce_as
from paddle import remainder as remainder
from paddle import remainder_ as remainder_
from paddle import renorm as renorm
from paddle import renorm_ as renorm_
from paddle import repeat_interleave as repeat_interleave
from paddle import reshape as reshape
from paddle import reshape_ as reshape_
reverse = _paddle.flip
from paddle import roll as roll
from paddle import rot90 as rot90
from paddle import round as round
from paddle import round_ as round_
row_stack = _paddle.vstack
from paddle import rsqrt as rsqrt
from paddle import rsqrt_ as rsqrt_
from paddle import scale as scale
from paddle import scale_ as scale_
from paddle import scatter as scatter
from paddle import scatter_ as scatter_
from paddle import scatter_add as scatter_add
from paddle import scatter_add_ as scatter_add_
from paddle import scatter_nd as scatter_nd
from paddle import scatter_nd_add as scatter_nd_add
from paddle import scatter_reduce as scatter_reduce
from paddle import searchsorted as searchsorted
from paddle import seed as seed
from paddle import select_scatter as select_scatter
from paddle import set_cuda_rng_state as set_cuda_rng_state
from paddle import set_default_dtype as set_default_dtype
from paddle import set_printoptions as set_printoptions
from paddle import set_rng_state as set_rng_state
sgn = _paddle.sign
from paddle import shape as shape
from paddle import shard_index as shard_index
short: _paddle.dtype
from paddle import sigmoid as sigmoid
from paddle import sigmoid_ as sigmoid_
from paddle import sign as sign
from paddle import signbit as signbit
from paddle import sin as sin
from paddle import sin_ as sin_
from paddle import sinc as sinc
from paddle import sinc_ as sinc_
from paddle import sinh as sinh
from paddle import sinh_ as sinh_
from paddle import slice as slice
from paddle import slice_scatter as slice_scatter
from paddle import softmax as softmax
from paddle import sort as sort
from paddle import split as split
from paddle import sqrt as sqrt
from paddle import sqrt_ as sqrt_
from paddle import square as square
from paddle import square_ as square_
from paddle import squeeze as squeeze
from paddle import squeeze_ as squeeze_
from paddle import stack as stack
from paddle import standard_gamma as standard_gamma
standard_normal = _paddle.randn
from paddle import stanh as stanh
from paddle import std as std
from paddle import strided_slice as strided_slice
sub = _paddle.subtract
from paddle import sub_ as sub_
from paddle import subtract as subtract
from paddle import subtract_ as subtract_
from paddle import sum as sum
swapaxes = _paddle.transpose
swapdims = _paddle.transpose
from paddle import t as t
from paddle import t_ as t_
from paddle import take as take
from paddle import take_along_axis as take_along_axis
take_along_dim = _paddle.take_along_axis
from paddle import tan as tan
from paddle import tan_ as tan_
from paddle import tanh as tanh
from paddle import tanh_ as tanh_
from paddle import tensor_split as tensor_split
from paddle import tensordot as tensordot
from paddle import tile as tile
from paddle import to_dlpack as to_dlpack
from paddle import to_tensor as to_tensor
from paddle import tolist as tolist
from paddle import top_p_sampling as top_p_sampling
from paddle import topk as topk
from paddle import trace as trace
from paddle import transpose as transpose
from paddle import transpose_ as transpose_
from paddle import trapezoid as trapezoid
from paddle import tril as tril
from paddle import tril_ as tril_
from paddle import tril_indices as tril_indices
from paddle import triu as triu
from paddle import triu_ as triu_
from paddle import triu_indices as triu_indices
from paddle import true_divide as true_divide
from paddle import trunc as trunc
from paddle import trunc_ as trunc_
uint16: _paddle.dtype
uint32: _paddle.dtype
uint64: _paddle.dtype
uint8: _paddle.dtype
from paddle import unbind as unbind
from paddle import unflatten as unflatten
from paddle import unfold as unfold
from paddle import uniform as uniform
from paddle import uniform_ as uniform_
from paddle import unique as unique
from paddle import unique_consecutive as unique_consecutive
from paddle import unsqueeze as unsqueeze
from paddle import unsqueeze_ as unsqueeze_
from paddle import unstack as unstack
from paddle import vander as vander
from paddle import var as var
from paddle import vecdot as vecdot
from paddle import view as view
from paddle import view_as as view_as
from paddle import view_as_complex as view_as_complex
from paddle import view_as_real as view_as_real
from paddle import vsplit as vsplit
from paddle import vstack as vstack
from paddle import where as where
from paddle import where_ as where_
from paddle import zero_ as zero_
from paddle import zeros as zeros
from paddle import zeros_like as zeros_like
