"""Training in a few lines: `Model`, its callbacks, and summaries of a network."""

from paddle.hapi import callbacks
from paddle.hapi.model import Model
from paddle.hapi.model_summary import flops, summary
