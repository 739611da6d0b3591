"""Role makers tell a process its place in the job. Every process is a worker, and the launcher gives it its rank."""

from __future__ import annotations

from typing import Any

from paddle.distributed.parallel import ParallelEnv, get_rank, get_world_size


class Role:
    """The kinds of process, by number."""

    WORKER, SERVER, HETER_WORKER, ALL, COORDINATOR = range(1, 6)


class PaddleCloudRoleMaker:
    """Takes this process's role from its launcher."""

    def __init__(self, is_collective: bool = False, **kwargs: Any) -> None:
        if unknown := kwargs.keys() - {"init_gloo"}:  # the ranks can always reach each other
            raise NotImplementedError(f"roles come from the launcher, so {min(unknown)} is not supported")

    def _is_worker(self) -> bool:
        return True

    def _is_server(self) -> bool:
        return False

    def _is_first_worker(self) -> bool:
        return get_rank() == 0

    def _worker_index(self) -> int:
        return get_rank()

    def _worker_num(self) -> int:
        return get_world_size()

    def _server_num(self) -> int:
        return 0

    def _get_trainer_endpoints(self) -> list[str]:
        return ParallelEnv().trainer_endpoints

    _role_id = _worker_index


class UserDefinedRoleMaker(PaddleCloudRoleMaker):
    """Takes a worker's `current_id` and `worker_num` or `worker_endpoints`, which must be the launcher's."""

    def __init__(self, is_collective: bool = False, init_gloo: bool = False, **kwargs: Any) -> None:
        if kwargs.pop("role", Role.WORKER) != Role.WORKER or kwargs.pop("server_endpoints", None):
            raise NotImplementedError("parameter servers are not supported: every role must be Role.WORKER")
        endpoints = kwargs.pop("worker_endpoints", None)
        rank = kwargs.pop("current_id", get_rank())
        count = kwargs.pop("worker_num", len(endpoints) if endpoints else get_world_size())
        if (rank, count) != (get_rank(), get_world_size()):
            raise ValueError(
                f"this process is worker {get_rank()} of {get_world_size()}, not {rank} of {count}; "
                "start the workers with paddle.distributed.launch"
            )
        super().__init__(is_collective, **kwargs)
