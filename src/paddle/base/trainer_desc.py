"""Trainers, under the module name that libraries import."""

from paddle._lazy import lazy_names

__getattr__ = lazy_names(
    __name__, {"base": "DistMultiTrainer HeterPipelineTrainer HeterXpuTrainer MultiTrainer PipelineTrainer TrainerDesc"}
)
