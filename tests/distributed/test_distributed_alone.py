"""A world of one process, and what is refused before any job starts."""

import importlib
import sys

import pytest
from distributed_jobs import HERE, run
from systems import not_on_windows

import paddle
import paddle.distributed as dist
from oarlock.collectives import position
from paddle.distributed import fleet

launcher = importlib.import_module("paddle.distributed.launch")

WITHOUT_MPI = """
import os, sys, pytest
sys.modules["mpi4py"] = None
import paddle, paddle.distributed as dist
dist.init_parallel_env()
x, parts = paddle.ones([2]), []
dist.all_reduce(x), dist.all_gather(parts, x), dist.reduce_scatter(x, [x * 3]), dist.barrier(dist.new_group())
assert (dist.get_world_size(), x.tolist(), parts[0].tolist()) == (1, [3, 3], [1, 1])
paddle.DataParallel(paddle.nn.SyncBatchNorm(2))(paddle.ones([2, 2])).backward()
with pytest.raises(ImportError, match="pip install"):
    dist.spawn(print, nprocs=2)
os.environ["PADDLE_TRAINERS_NUM"] = "2"
with pytest.raises(RuntimeError, match="pip install"):
    dist.init_parallel_env()
"""


def test_one_process_needs_no_mpi(tmp_path):
    assert run([sys.executable, "-c", WITHOUT_MPI], tmp_path) == (0, "")


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda x: dist.all_reduce([1]), TypeError),
        (lambda x: dist.all_reduce(x, 9), ValueError),
        (lambda x: dist.all_reduce(x, group=0), TypeError),
        (lambda x: dist.all_reduce(x.astype("complex64"), dist.ReduceOp.MAX), TypeError),
        (lambda x: dist.broadcast(x, 1), ValueError),
        (lambda x: dist.scatter(x, [x, x]), ValueError),
        (lambda x: dist.scatter(x, [x[:1]]), ValueError),
        (lambda x: dist.all_gather(None, x), TypeError),
        (lambda x: dist.alltoall_single(x, x, [3]), ValueError),
        (lambda x: dist.send(x, 0), ValueError),
        (lambda x: dist.new_group([0, 0]), ValueError),
        (lambda x: dist.spawn(print, nprocs=0), ValueError),
        (lambda x: dist.shard_tensor(x), NotImplementedError),
        (lambda x: fleet.init_server(), NotImplementedError),
        (lambda x: setattr(fleet.DistributedStrategy(), "pipelin", True), AttributeError),
    ],
)
def test_bad_calls_are_refused(call, error):
    with pytest.raises(error):
        call(paddle.ones([2]))


@pytest.mark.parametrize("setting", [("sharding", True), ("a_sync", True), ("hybrid_configs", {"sep_degree": 2})])
def test_other_parallelism_is_refused(setting):
    strategy = fleet.DistributedStrategy()
    setattr(strategy, *setting)
    with pytest.raises(NotImplementedError, match="not supported"):
        fleet.init(is_collective=True, strategy=strategy)


@pytest.mark.parametrize(
    "names",
    ["PMI_RANK PMI_SIZE MPI_LOCALRANKID", "PMI_RANK PMI_SIZE SLURM_LOCALID", *map(" ".join, position._LAUNCHERS[1:])],
)
def test_each_launcher_is_understood(names, monkeypatch):
    for name, value in zip(names.split(), "581"):
        monkeypatch.setenv(name, value)
    assert dist.collective.own_position() == (5, 8, 1)


def command(*words):
    return launcher._command(launcher._parser().parse_args([*words, str(HERE / "ranks_faults.py"), "--nnodes", ":"]))


@not_on_windows("leaves several hosts to mpiexec")
def test_host_files_as_people_save_them(tmp_path):
    (hosts := tmp_path / "hôtes").write_bytes(
        b"\xef\xbb\xbf127.0.0.1:3\r\n\r\n127.0.0.1 slots=1 # old\r\n127.0.0.1\r\n"
    )
    words = command("--hostfile", str(hosts), "--nproc_per_node", "2")
    assert words[1:5] == ["-n", "6", "-host", "127.0.0.1:3,127.0.0.1:1,127.0.0.1:2"] and ":" not in words


@pytest.mark.parametrize("option", ["--ips=-oProxy", "--ips=a:0", "--ips=a:", "--ips=a b", "--ips=", "--nnodes=2"])
def test_bad_hosts_are_refused(option):
    with pytest.raises(ValueError, match="host"):
        command(option)
