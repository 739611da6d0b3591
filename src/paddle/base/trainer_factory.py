"""Chooses the trainer behind `train_from_dataset`."""

from __future__ import annotations

from typing import Any

from paddle import base
from paddle.distributed.collective import own_position
from paddle.static.parallel_optimizers import micro_batches_of
from paddle.static.program import Program
from paddle.static.stages import devices_of

_TRAINERS = ("MultiTrainer", "DistMultiTrainer", "PipelineTrainer", "HeterPipelineTrainer", "HeterXpuTrainer")


class TrainerFactory:
    """Makes trainers by name."""

    def _create_trainer(self, opt_info: dict[str, Any] | None = None) -> Any:
        name = (opt_info or {}).get("trainer", "MultiTrainer")
        if name not in _TRAINERS:
            raise NotImplementedError(f"there is no trainer {name!r}; the kinds are {', '.join(_TRAINERS)}")
        return getattr(base, name)()


def trainer_for(program: Program) -> Any:
    """The one that the program's `_fleet_opt` names, or else the one that its devices and the job call for."""
    devices = devices_of(program)
    kinds = {device.partition(":")[0] for device in devices}
    if program.is_test:
        name = "MultiTrainer"
    elif len(kinds) > 1:
        name = "HeterXpuTrainer" if "xpu" in kinds else "HeterPipelineTrainer"
    elif len(devices) > 1 or micro_batches_of(program) is not None:
        name = "PipelineTrainer"
    else:
        name = "DistMultiTrainer" if own_position().size > 1 else "MultiTrainer"
    return TrainerFactory()._create_trainer({"trainer": name, **getattr(program, "_fleet_opt", {})})
