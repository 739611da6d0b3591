# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import paddle.nn.functional as _paddle_nn_functional
import typing as _t

from paddle.nn.functional import celu as celu
from paddle.nn.functional import elu as elu
from paddle.nn.functional import elu_ as elu_
from paddle.nn.functional import gelu as gelu
from paddle.nn.functional import glu as glu
from paddle.nn.functional import gumbel_softmax as gumbel_softmax
from paddle.nn.functional import hardshrink as hardshrink
from paddle.nn.functional import hardsigmoid as hardsigmoid
from paddle.nn.functional import hardswish as hardswish
from paddle.nn.functional import hardtanh as hardtanh
from paddle.nn.functional import hardtanh_ as hardtanh_
from paddle.nn.functional import leaky_relu as leaky_relu
from paddle.nn.functional import leaky_relu_ as leaky_relu_
from paddle.nn.functional import log_sigmoid as log_sigmoid
from paddle.nn.functional import log_softmax as log_softmax
logsigmoid = _paddle_nn_functional.log_sigmoid
from paddle.nn.functional import maxout as maxout
from paddle.nn.functional import mish as mish
from paddle.nn.functional import prelu as prelu
from paddle.nn.functional import relu as relu
from paddle.nn.functional import relu6 as relu6
from paddle.nn.functional import relu_ as relu_
from paddle.nn.functional import rrelu as rrelu
from paddle.nn.functional import selu as selu
from paddle.nn.functional import silu as silu
from paddle.nn.functional import softmax as softmax
from paddle.nn.functional import softmax_ as softmax_
from paddle.nn.functional import softplus as softplus
from paddle.nn.functional import softshrink as softshrink
from paddle.nn.functional import softsign as softsign
from paddle.nn.functional import swiglu as swiglu
from paddle.nn.functional import swish as swish
from paddle.nn.functional import tanhshrink as tanhshrink
from paddle.nn.functional import thresholded_relu as thresholded_relu
from paddle.nn.functional import thresholded_relu_ as thresholded_relu_
