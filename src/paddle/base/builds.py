"""What this build can do, and which version of the API it has."""

from __future__ import annotations

import platform
import re
from collections.abc import Callable

import paddle


def _lacking(feature: str) -> Callable[[], bool]:
    def query() -> bool:
        return False

    query.__name__ = query.__qualname__ = f"is_compiled_with_{feature}"
    query.__doc__ = f"False: Oarlock does not use {feature}."
    return query


is_compiled_with_rocm = _lacking("rocm")
is_compiled_with_cinn = _lacking("cinn")
is_compiled_with_nccl = _lacking("nccl")
is_compiled_with_mpi = _lacking("mpi")
is_compiled_with_brpc = _lacking("brpc")
is_compiled_with_mkldnn = _lacking("mkldnn")
is_compiled_with_onednn = _lacking("onednn")
is_compiled_with_dist = _lacking("dist")
is_compiled_with_distribute = _lacking("distribute")


def is_compiled_with_custom_device(device_type: str) -> bool:
    """Whether there is a plug-in of that name."""
    from oarlock.backends import plugins

    return device_type in plugins.discover()


def is_compiled_with_cuda() -> bool:
    """Whether a GPU can be used, since programs choose their device by this."""
    from oarlock.backends import plugins

    return plugins.device_count("gpu") > 0


def is_compiled_with_xpu() -> bool:
    """Whether there is a plug-in named xpu."""
    return is_compiled_with_custom_device("xpu")


def is_compiled_with_ipu() -> bool:
    """Whether there is a plug-in named ipu."""
    return is_compiled_with_custom_device("ipu")


def avx_supported() -> bool:
    """Whether the processor has AVX."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return False
    import llvmlite.binding as llvm

    return bool(llvm.get_host_cpu_features().get("avx"))


def _numbers(version: str) -> list[int]:
    found = [int(part) for part in re.findall(r"\d+", version)]
    return found + [0] * (4 - len(found))


def less_than_ver(a: str | None, b: str | None) -> bool:
    """Whether version `a` is older than `b`; False if one is None."""
    return a is not None and b is not None and _numbers(a) < _numbers(b)


def require_version(min_version: str, max_version: str | None = None) -> None:
    """Raise unless the API's version lies within the bounds, which are like "2.6" or "3.0.1"."""
    for bound in (min_version, *([] if max_version is None else [max_version])):
        if not isinstance(bound, str):
            raise TypeError(f"a version must be a string, not a {type(bound).__name__}")
        if not re.fullmatch(r"\d+(\.\d+){0,3}", bound):
            raise ValueError(f"a version is up to four numbers with dots between them, not {bound!r}")
    if less_than_ver(paddle.__version__, min_version) or less_than_ver(max_version, paddle.__version__):
        wanted = f"{min_version} or later" if max_version is None else f"{min_version} to {max_version}"
        raise RuntimeError(f"Paddle {wanted} is required, and Oarlock has the API of {paddle.__version__}")
