"""Training, loading data and saving need none of the calls that Windows lacks."""

import subprocess
import sys

SCRIPT = """
import mmap, os, signal, socket, sys, tempfile, types, warnings

for module, names in {
    os: "fork register_at_fork memfd_create sched_getaffinity O_TMPFILE fchown fchmod getuid pread pwrite writev",
    mmap: "MAP_PRIVATE MAP_SHARED MAP_ANONYMOUS PROT_READ MADV_HUGEPAGE",
    signal: "SIGKILL SIGCHLD SIGHUP",
    socket: "AF_UNIX send_fds recv_fds",
}.items():
    for name in names.split():
        vars(module).pop(name, None)
sys.modules.update(fcntl=None, resource=None)

import paddle
from oarlock import system
from paddle.utils.self_check import train_and_infer

system.sys = types.SimpleNamespace(platform="win32")
paddle.base.core.set_num_threads(1)  # the pool would ask for Windows's own library
train_and_infer()
for step in range(2):
    paddle.save({"step": step}, "latest.pdstate")
assert paddle.load("latest.pdstate") == {"step": 1}
with warnings.catch_warnings(record=True) as caught:
    loader = paddle.io.DataLoader(paddle.io.TensorDataset([paddle.arange(4)]), batch_size=2, num_workers=2)
assert "no DataLoader workers" in str(caught[0].message)
assert [batch[0].tolist() for batch in loader] == [[0, 1], [2, 3]]
"""


def test_plain_work_needs_no_posix_call(tmp_path, monkeypatch):
    monkeypatch.setenv("OARLOCK_CACHE_DIR", str(tmp_path))
    finished = subprocess.run([sys.executable, "-c", SCRIPT], cwd=tmp_path, capture_output=True, text=True, timeout=600)
    assert finished.returncode == 0, finished.stderr


def test_importing_paddle_loads_no_slow_library():
    slow = {"llvmlite", "google.protobuf", "PIL", "oarlock.backends.cpu"}
    program = f"import paddle, sys; print(sorted(sys.modules.keys() & {slow}))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"
