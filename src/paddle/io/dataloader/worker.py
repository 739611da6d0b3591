"""What a dataset can learn about the worker that it runs in."""

from oarlock.loader.identity import WorkerInfo, get_worker_info

__all__ = ["WorkerInfo", "get_worker_info"]
