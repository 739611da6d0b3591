"""The layers of neural networks, as functions."""

from paddle.nn.functional import extension
from paddle.nn.functional.activation import *
from paddle.nn.functional.classification import *
from paddle.nn.functional.common import *
from paddle.nn.functional.conv import *
from paddle.nn.functional.distance import *
from paddle.nn.functional.dropouts import *
from paddle.nn.functional.experts import *
from paddle.nn.functional.flash_attention import *
from paddle.nn.functional.input import *
from paddle.nn.functional.loss import *
from paddle.nn.functional.margins import *
from paddle.nn.functional.norm import *
from paddle.nn.functional.pooling import *
from paddle.nn.functional.sdpa import *
from paddle.nn.functional.structured import *
from paddle.nn.functional.vision import *
from paddle.tensor import diag_embed, pdist, sigmoid, tanh, tanh_
