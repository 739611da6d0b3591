"""Loads NVIDIA's libraries from their wheels, or else from a toolkit."""

from __future__ import annotations

import functools
import os
from typing import Any

from cuda.pathfinder import load_nvidia_dynamic_lib


def load(name: str) -> str:
    """The path of a library, which is then in the process."""
    return str(load_nvidia_dynamic_lib(name).abs_path)


@functools.cache
def cudnn() -> Any:
    """cuDNN's frontend. It and cuDNN open these libraries by their bare names, which finds a wheel's only if loaded."""
    os.environ.setdefault("CUDNN_FRONTEND_CUDART_LIB_NAME", load("cudart"))  # of several, the one that matches
    load("cublasLt")
    load("nvrtc")
    import cudnn

    return cudnn
