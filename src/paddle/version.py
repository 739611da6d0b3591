"""The version of Paddle's API that Oarlock has. Oarlock's own is `oarlock.__version__`."""

import oarlock
import paddle

full_version = paddle.__version__
major, minor, patch = full_version.split(".")
rc = "0"
commit = f"oarlock-{oarlock.__version__}"
is_tagged = True
with_mkl = "OFF"
cuda_version = cudnn_version = xpu_xre_version = xpu_xccl_version = cinn_version = "False"
nccl_version = "0"


def _absent() -> str:
    """The string "False", as for every library that the build lacks."""
    return "False"


cuda = cudnn = xpu = xpu_xre = xpu_xccl = xpu_xhpc = cinn = _absent


def nccl() -> str:
    """The string "0": NCCL is not used."""
    return nccl_version


def mkl() -> str:
    """The string "OFF": MKL is not used."""
    return with_mkl


def show() -> None:
    """Print the versions."""
    print(f"full_version: {full_version}\nmajor: {major}\nminor: {minor}\npatch: {patch}\nrc: {rc}")
    print(f"oarlock: {oarlock.__version__}")
