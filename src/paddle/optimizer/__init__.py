"""Optimizers, and schedules for their learning rate."""

from paddle.optimizer import lr
from paddle.optimizer.lbfgs import LBFGS
from paddle.optimizer.methods import (
    ASGD,
    SGD,
    Adadelta,
    Adagrad,
    Adam,
    Adamax,
    AdamW,
    Lamb,
    Momentum,
    NAdam,
    RAdam,
    RMSProp,
    Rprop,
)
from paddle.optimizer.optimizer import Optimizer
