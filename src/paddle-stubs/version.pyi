# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import paddle.version as _paddle_version
import typing as _t

def cinn() -> _t.Any:
    """The string "False", as for every library that the build lacks."""
cinn_version: _b.str
commit: _b.str
cuda = _paddle_version.cinn
cuda_version: _b.str
cudnn = _paddle_version.cinn
cudnn_version: _b.str
full_version: _b.str
is_tagged: _t.Any
major: _b.str
minor: _b.str
def mkl() -> _t.Any:
    """The string "OFF": MKL is not used."""
def nccl() -> _t.Any:
    """The string "0": NCCL is not used."""
nccl_version: _b.str
patch: _b.str
rc: _b.str
def show() -> _t.Any:
    """Print the versions."""
with_mkl: _b.str
xpu = _paddle_version.cinn
xpu_xccl = _paddle_version.cinn
xpu_xccl_version: _b.str
xpu_xhpc = _paddle_version.cinn
xpu_xre = _paddle_version.cinn
xpu_xre_version: _b.str
