"""The optimizer that makes a static Program a pipeline."""

from paddle.static.parallel_optimizers import PipelineOptimizer

__all__ = ["PipelineOptimizer"]
