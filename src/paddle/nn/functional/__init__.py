"""The layers of neural networks, as functions."""

from paddle.nn.functional.activation import *
from paddle.nn.functional.classification import *
from paddle.nn.functional.common import *
from paddle.nn.functional.conv import *
from paddle.nn.functional.distance import *
from paddle.nn.functional.dropouts import *
from paddle.nn.functional.norm import *
from paddle.nn.functional.pooling import *
from paddle.nn.functional.sdpa import *
