"""Ways to give a parameter its first values."""

from paddle.nn.initializer.constant import Assign, Bilinear, Constant, ConstantInitializer, Dirac
from paddle.nn.initializer.defaults import set_global_initializer
from paddle.nn.initializer.initializer import Initializer, calculate_gain
from paddle.nn.initializer.random import (
    KaimingNormal,
    KaimingUniform,
    MSRAInitializer,
    Normal,
    NormalInitializer,
    Orthogonal,
    TruncatedNormal,
    TruncatedNormalInitializer,
    Uniform,
    UniformInitializer,
    XavierInitializer,
    XavierNormal,
    XavierUniform,
)

NumpyArrayInitializer = Assign
