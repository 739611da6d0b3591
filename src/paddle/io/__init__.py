"""Datasets, samplers and the DataLoader."""

from paddle.io import dataloader
from paddle.io.dataloader import *
from paddle.io.reader import DataLoader

__all__ = ["DataLoader"]
__all__ += dataloader.__all__
