# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.nn.layer import activation as activation
from paddle.nn.layer import common as common
from paddle.nn.layer import container as container
from paddle.nn.layer import conv as conv
from paddle.nn.layer import distance as distance
from paddle.nn.layer import layers as layers
from paddle.nn.layer import loss as loss
from paddle.nn.layer import norm as norm
from paddle.nn.layer import pooling as pooling
from paddle.nn.layer import rnn as rnn
from paddle.nn.layer import transformer as transformer
from paddle.nn.layer import tree as tree
from paddle.nn.layer import vision as vision
import builtins as _b
import paddle.nn as _paddle_nn
import typing as _t

from paddle.nn import AdaptiveAvgPool1D as AdaptiveAvgPool1D
AdaptiveAvgPool1d = _paddle_nn.AdaptiveAvgPool1D
from paddle.nn import AdaptiveAvgPool2D as AdaptiveAvgPool2D
AdaptiveAvgPool2d = _paddle_nn.AdaptiveAvgPool2D
from paddle.nn import AdaptiveAvgPool3D as AdaptiveAvgPool3D
AdaptiveAvgPool3d = _paddle_nn.AdaptiveAvgPool3D
from paddle.nn import AdaptiveLogSoftmaxWithLoss as AdaptiveLogSoftmaxWithLoss
from paddle.nn import AdaptiveMaxPool1D as AdaptiveMaxPool1D
AdaptiveMaxPool1d = _paddle_nn.AdaptiveMaxPool1D
from paddle.nn import AdaptiveMaxPool2D as AdaptiveMaxPool2D
AdaptiveMaxPool2d = _paddle_nn.AdaptiveMaxPool2D
from paddle.nn import AdaptiveMaxPool3D as AdaptiveMaxPool3D
AdaptiveMaxPool3d = _paddle_nn.AdaptiveMaxPool3D
from paddle.nn import AlphaDropout as AlphaDropout
from paddle.nn import AvgPool1D as AvgPool1D
from paddle.nn import AvgPool2D as AvgPool2D
from paddle.nn import AvgPool3D as AvgPool3D
from paddle.nn import BCELoss as BCELoss
from paddle.nn import BCEWithLogitsLoss as BCEWithLogitsLoss
from paddle.nn import BatchNorm as BatchNorm
from paddle.nn import BatchNorm1D as BatchNorm1D
from paddle.nn import BatchNorm2D as BatchNorm2D
from paddle.nn import BatchNorm3D as BatchNorm3D
from paddle.nn import BiRNN as BiRNN
from paddle.nn import Bilinear as Bilinear
from paddle.nn import CELU as CELU
from paddle.nn import CTCLoss as CTCLoss
from paddle.nn import ChannelShuffle as ChannelShuffle
from paddle.nn import CircularPad1D as CircularPad1D
CircularPad1d = _paddle_nn.CircularPad1D
from paddle.nn import CircularPad2D as CircularPad2D
CircularPad2d = _paddle_nn.CircularPad2D
from paddle.nn import CircularPad3D as CircularPad3D
CircularPad3d = _paddle_nn.CircularPad3D
from paddle.nn import ConstantPad1D as ConstantPad1D
ConstantPad1d = _paddle_nn.ConstantPad1D
from paddle.nn import ConstantPad2D as ConstantPad2D
ConstantPad2d = _paddle_nn.ConstantPad2D
from paddle.nn import ConstantPad3D as ConstantPad3D
ConstantPad3d = _paddle_nn.ConstantPad3D
from paddle.nn import Conv1D as Conv1D
from paddle.nn import Conv1DTranspose as Conv1DTranspose
Conv1d = _paddle_nn.Conv1D
from paddle.nn import Conv2D as Conv2D
from paddle.nn import Conv2DTranspose as Conv2DTranspose
Conv2d = _paddle_nn.Conv2D
from paddle.nn import Conv3D as Conv3D
from paddle.nn import Conv3DTranspose as Conv3DTranspose
Conv3d = _paddle_nn.Conv3D
from paddle.nn import CosineEmbeddingLoss as CosineEmbeddingLoss
from paddle.nn import CosineSimilarity as CosineSimilarity
from paddle.nn import CrossEntropyLoss as CrossEntropyLoss
from paddle.nn import Dropout as Dropout
from paddle.nn import Dropout2D as Dropout2D
from paddle.nn import Dropout3D as Dropout3D
from paddle.nn import ELU as ELU
from paddle.nn import Embedding as Embedding
from paddle.nn import FeatureAlphaDropout as FeatureAlphaDropout
from paddle.nn import Flatten as Flatten
from paddle.nn import Fold as Fold
from paddle.nn import FractionalMaxPool2D as FractionalMaxPool2D
from paddle.nn import FractionalMaxPool3D as FractionalMaxPool3D
from paddle.nn import GELU as GELU
from paddle.nn import GLU as GLU
from paddle.nn import GRU as GRU
from paddle.nn import GRUCell as GRUCell
from paddle.nn import GaussianNLLLoss as GaussianNLLLoss
from paddle.nn import GroupNorm as GroupNorm
from paddle.nn import HSigmoidLoss as HSigmoidLoss
from paddle.nn import Hardshrink as Hardshrink
from paddle.nn import Hardsigmoid as Hardsigmoid
from paddle.nn import Hardswish as Hardswish
from paddle.nn import Hardtanh as Hardtanh
from paddle.nn import HingeEmbeddingLoss as HingeEmbeddingLoss
HuberLoss = _paddle_nn.SmoothL1Loss
from paddle.nn import Identity as Identity
from paddle.nn import InstanceNorm1D as InstanceNorm1D
from paddle.nn import InstanceNorm2D as InstanceNorm2D
from paddle.nn import InstanceNorm3D as InstanceNorm3D
from paddle.nn import KLDivLoss as KLDivLoss
from paddle.nn import L1Loss as L1Loss
from paddle.nn import LPPool1D as LPPool1D
LPPool1d = _paddle_nn.LPPool1D
from paddle.nn import LPPool2D as LPPool2D
LPPool2d = _paddle_nn.LPPool2D
from paddle.nn import LSTM as LSTM
from paddle.nn import LSTMCell as LSTMCell
from paddle.nn import Layer as Layer
from paddle.nn import LayerDict as LayerDict
from paddle.nn import LayerList as LayerList
from paddle.nn import LayerNorm as LayerNorm
from paddle.nn import LeakyReLU as LeakyReLU
from paddle.nn import Linear as Linear
from paddle.nn import LocalResponseNorm as LocalResponseNorm
from paddle.nn import LogSigmoid as LogSigmoid
from paddle.nn import LogSoftmax as LogSoftmax
from paddle.nn import MSELoss as MSELoss
from paddle.nn import MarginRankingLoss as MarginRankingLoss
from paddle.nn import MaxPool1D as MaxPool1D
from paddle.nn import MaxPool2D as MaxPool2D
from paddle.nn import MaxPool3D as MaxPool3D
from paddle.nn import MaxUnPool1D as MaxUnPool1D
from paddle.nn import MaxUnPool2D as MaxUnPool2D
from paddle.nn import MaxUnPool3D as MaxUnPool3D
MaxUnpool1d = _paddle_nn.MaxUnPool1D
MaxUnpool2d = _paddle_nn.MaxUnPool2D
MaxUnpool3d = _paddle_nn.MaxUnPool3D
from paddle.nn import Maxout as Maxout
from paddle.nn import Mish as Mish
from paddle.nn import MultiHeadAttention as MultiHeadAttention
from paddle.nn import MultiLabelMarginLoss as MultiLabelMarginLoss
from paddle.nn import MultiLabelSoftMarginLoss as MultiLabelSoftMarginLoss
from paddle.nn import MultiMarginLoss as MultiMarginLoss
from paddle.nn import NLLLoss as NLLLoss
from paddle.nn import PReLU as PReLU
from paddle.nn import Pad1D as Pad1D
from paddle.nn import Pad2D as Pad2D
from paddle.nn import Pad3D as Pad3D
from paddle.nn import PairwiseDistance as PairwiseDistance
from paddle.nn import ParameterDict as ParameterDict
from paddle.nn import ParameterList as ParameterList
from paddle.nn import PixelShuffle as PixelShuffle
from paddle.nn import PixelUnshuffle as PixelUnshuffle
from paddle.nn import PoissonNLLLoss as PoissonNLLLoss
from paddle.nn import RNN as RNN
from paddle.nn import RNNCellBase as RNNCellBase
from paddle.nn import RNNTLoss as RNNTLoss
from paddle.nn import RReLU as RReLU
from paddle.nn import ReLU as ReLU
from paddle.nn import ReLU6 as ReLU6
from paddle.nn import ReflectionPad1D as ReflectionPad1D
ReflectionPad1d = _paddle_nn.ReflectionPad1D
from paddle.nn import ReflectionPad2D as ReflectionPad2D
ReflectionPad2d = _paddle_nn.ReflectionPad2D
from paddle.nn import ReflectionPad3D as ReflectionPad3D
ReflectionPad3d = _paddle_nn.ReflectionPad3D
from paddle.nn import ReplicationPad1D as ReplicationPad1D
ReplicationPad1d = _paddle_nn.ReplicationPad1D
from paddle.nn import ReplicationPad2D as ReplicationPad2D
ReplicationPad2d = _paddle_nn.ReplicationPad2D
from paddle.nn import ReplicationPad3D as ReplicationPad3D
ReplicationPad3d = _paddle_nn.ReplicationPad3D
from paddle.nn import SELU as SELU
from paddle.nn import Sequential as Sequential
SiLU = _paddle_nn.Silu
from paddle.nn import Sigmoid as Sigmoid
from paddle.nn import Silu as Silu
from paddle.nn import SimpleRNN as SimpleRNN
from paddle.nn import SimpleRNNCell as SimpleRNNCell
from paddle.nn import SmoothL1Loss as SmoothL1Loss
from paddle.nn import SoftMarginLoss as SoftMarginLoss
from paddle.nn import Softmax as Softmax
from paddle.nn import Softmax2D as Softmax2D
from paddle.nn import Softplus as Softplus
from paddle.nn import Softshrink as Softshrink
from paddle.nn import Softsign as Softsign
from paddle.nn import SpectralNorm as SpectralNorm
from paddle.nn import Swish as Swish
from paddle.nn import SyncBatchNorm as SyncBatchNorm
from paddle.nn import Tanh as Tanh
from paddle.nn import Tanhshrink as Tanhshrink
from paddle.nn import ThresholdedReLU as ThresholdedReLU
from paddle.nn import Transformer as Transformer
from paddle.nn import TransformerDecoder as TransformerDecoder
from paddle.nn import TransformerDecoderLayer as TransformerDecoderLayer
from paddle.nn import TransformerEncoder as TransformerEncoder
from paddle.nn import TransformerEncoderLayer as TransformerEncoderLayer
from paddle.nn import TripletMarginLoss as TripletMarginLoss
from paddle.nn import TripletMarginWithDistanceLoss as TripletMarginWithDistanceLoss
from paddle.nn import Unflatten as Unflatten
from paddle.nn import Unfold as Unfold
from paddle.nn import Upsample as Upsample
from paddle.nn import UpsamplingBilinear2D as UpsamplingBilinear2D
UpsamplingBilinear2d = _paddle_nn.UpsamplingBilinear2D
from paddle.nn import UpsamplingNearest2D as UpsamplingNearest2D
UpsamplingNearest2d = _paddle_nn.UpsamplingNearest2D
from paddle.nn import ZeroPad1D as ZeroPad1D
ZeroPad1d = _paddle_nn.ZeroPad1D
from paddle.nn import ZeroPad2D as ZeroPad2D
ZeroPad2d = _paddle_nn.ZeroPad2D
from paddle.nn import ZeroPad3D as ZeroPad3D
ZeroPad3d = _paddle_nn.ZeroPad3D
