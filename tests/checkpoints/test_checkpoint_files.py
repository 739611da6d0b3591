"""paddle.save and paddle.load. `files/` holds what Oarlock 0.1 and PaddlePaddle wrote: those must always open."""

import collections
import errno
import gc
import io
import os
import pickle
import pickletools
import subprocess
import sys
import threading
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import paddle
from oarlock.core import dtypes
from oarlock.formats import checkpoint_writer

FILES = Path(__file__).parent / "files"
NAMES = "StructuredToParameterName@@"
GRID = np.arange(6, dtype="float32").reshape(2, 3)


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def tensor(array=GRID, name=None):
    made = paddle.Tensor.wrap(np.array(array, order="K"))
    if name:
        made.name = name
    return made


def saved(content, **options):
    buffer = io.BytesIO()
    paddle.save(content, buffer, **options)
    return buffer.getvalue()


def loaded(data, **options):
    return paddle.load(io.BytesIO(data), **options)


class Options:
    def __init__(self, mean):
        self.mean = mean


class Calls:
    def __init__(self, *recipe):
        self.recipe = recipe

    def __reduce__(self):
        return self.recipe


@pytest.mark.parametrize("writer", ["oarlock-0.1", "paddle-2.6", "paddle-3.3"])
def test_stored_checkpoints_keep_opening(writer):
    state = paddle.load(FILES / f"{writer}.pdparams")
    assert list(state) == ["weight", "half", "steps"]
    assert_array_equal(state["weight"].numpy(), GRID, strict=True)
    assert (state["weight"].name, state["steps"].tolist()) == ("linear_0.w_0", 7)
    assert (state["half"].dtype, state["half"].array().tolist()) == (paddle.bfloat16, GRID.tolist())
    run = paddle.load(FILES / f"{writer}.pdstate")
    assert (run["epoch"], run["best"], run["note"], run["model"]["weight"].tolist()) == (
        3,
        0.5,
        "第三轮",
        GRID.tolist(),
    )
    assert type(run["array"]) is np.ndarray and run["array"].tolist() == [1, 2]


@pytest.mark.parametrize("protocol", [2, 3, 4])
def test_every_dtype_and_layout_comes_back(protocol):
    chance = np.random.default_rng(protocol)
    state = {}
    for label, dtype in dtypes.BY_LABEL.items():
        for case in range(4):
            array = chance.integers(0, 9, chance.integers(0, 14, case)).astype(dtype.numpy)
            state[label, case] = paddle.Tensor.wrap(array.transpose(chance.permutation(case)))
    for content in (state, {**state, "epoch": 1}):
        data = saved(content, protocol=protocol)
        assert max(opcode.proto for opcode, _, _ in pickletools.genops(data)) <= data[1] == protocol
        found = loaded(data)
        for key, expected in state.items():
            assert (found[key].dtype, found[key].name) == (expected.dtype, expected.name)
            assert_array_equal(found[key].array(), expected.array(), strict=True)
            assert found[key].array().flags.carray


def test_both_forms_are_the_ones_that_paddle_writes():
    flat = pickle.loads(saved(collections.OrderedDict(w=tensor(name="w_0"), schedule={"last": GRID})))
    assert type(flat) is dict and flat[NAMES] == {"w": "w_0"} and type(flat["w"]) is np.ndarray
    nested = pickle.loads(saved({"w": tensor(name="w_0"), "epoch": 1}))
    assert list(nested) == ["w", "epoch"] and nested["w"][0] == "w_0"
    assert_array_equal(nested["w"][1], GRID, strict=True)


def test_bare_arrays_become_tensors_only_where_paddle_makes_them():
    assert isinstance(loaded(saved([GRID]))[0], paddle.Tensor)
    assert type(loaded(saved([GRID, tensor()]))[0]) is np.ndarray
    assert type(loaded(saved({"inner": {"a": GRID}}))["inner"]["a"]) is np.ndarray


def test_large_arrays_are_sliced_under_old_protocols(monkeypatch):
    monkeypatch.setattr(checkpoint_writer, "SLICE_BYTES", 16)
    data = saved({"w": tensor(name="w_0")}, protocol=2)
    assert pickle.loads(data)["UnpackBigParamInfor@@"] == {"w": {"OriginShape": (2, 3), "slices": ["w@@.0", "w@@.1"]}}
    state = loaded(data)
    assert (list(state), state["w"].name, state["w"].tolist()) == (["w"], "w_0", GRID.tolist())


def test_saving_and_loading_make_no_second_copy():
    state = {"w": tensor(np.ones(2_000_000, "float32"))}
    tracemalloc.start()
    try:
        paddle.save(state, "net")
        assert tracemalloc.get_traced_memory()[1] < 1_000_000
        paddle.load("net")
        assert tracemalloc.get_traced_memory()[1] < 9_000_000
    finally:
        tracemalloc.stop()


def test_a_tensor_saved_twice_loads_as_two():
    tied = tensor(np.ones(999))
    for content in ({0: tied, 1: tied}, [tied, tied], [tied.array()] * 2):
        found = loaded(saved(content))
        assert not np.shares_memory(found[0].array(), found[1].array())


@pytest.mark.parametrize("protocol", range(2, 6))
def test_numpy_data_pickled_by_other_programs(protocol):
    record = np.dtype([("id", ">i2"), ("box", "f4", (2,))])
    arrays = [GRID.T, GRID.astype(">f8"), np.array(["é", "bc"]), np.array([1, "a", None], object), np.ones(2, record)]
    arrays += [np.array(["2020-01-02"], "M8[D]"), np.zeros((0, 2)), GRID.reshape(1, 2, 3).transpose(1, 0, 2)]
    plain = [np.float32(1.5), np.str_("a"), np.str_(""), np.dtype("int8"), {1}, 1j, b"\xff", b""]
    data = pickle.dumps([arrays, plain], protocol)
    found, found_plain = loaded(data, return_numpy=True)
    assert found_plain == plain
    for one, expected in zip(found, pickle.loads(data)[0], strict=True):
        assert_array_equal(one, expected, strict=True)
    assert loaded(data)[0][1].tolist() == GRID.tolist()


def test_cycles_and_shared_parts_survive():
    ring = [tensor()]
    ring.append(ring)
    found = loaded(saved(ring))
    assert found[1] is found and found[0].tolist() == GRID.tolist()
    doubling = ()
    for _ in range(100):
        doubling = (doubling, doubling)
    assert len(loaded(saved(doubling))) == 2


@pytest.mark.parametrize("option", ["use_binary_format", "safetensors"])
@pytest.mark.parametrize("dtype", [dtypes.float32, dtypes.bfloat16, dtypes.int64], ids=str)
def test_other_formats_are_recognised(option, dtype):
    for original in (tensor(GRID.astype(dtype.numpy).T), tensor(np.array(3, dtype.numpy))):
        if option == "safetensors":
            found = loaded(saved({"w": original}, safetensors=True))["w"]
        else:
            found = loaded(saved(original, use_binary_format=True))
        assert_array_equal(found.array(), original.array(), strict=True)


@pytest.mark.parametrize(
    ("dtype", "paddles"),
    [("uint32", "04000000082510020100000005000000"), ("uint64", "040000000826100201000000000000000500000000000000")],
)
def test_unsigned_records_are_paddles(dtype, paddles):
    record, original = bytes(16) + bytes.fromhex(paddles), np.array([1, 5], dtype)
    assert saved(tensor(original), use_binary_format=True) == record
    assert_array_equal(loaded(record).array(), original, strict=True)


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (Calls(os.mkdir, ("made",)), r"\.mkdir.*allow="),
        (Calls(eval, ("__import__('os').mkdir('made')", {})), r"builtins\.eval"),
        (Calls(np.save, ("made", 1)), r"numpy\.save"),
        (Calls(np.ndarray, ((1,), np.dtype(object), b"12345678")), "damaged"),
    ],
)
def test_a_file_runs_no_code(call, named):
    for protocol in (2, 4):
        with pytest.raises(ValueError, match=named):
            loaded(pickle.dumps([call], protocol))
    assert not os.listdir()


def test_dense_tensor_is_answered_without_eval():
    assert loaded(pickle.dumps(Calls(eval, ("data", {"data": GRID})))).tolist() == GRID.tolist()


def test_trusted_classes_are_allowed_by_object_name_or_environment(monkeypatch):
    data = saved({"w": tensor(), "options": Options(GRID)})
    name = f"{__name__}.Options"
    with pytest.raises(ValueError, match=f"OARLOCK_LOAD_ALLOW={name}"):
        loaded(data)
    results = [loaded(data, allow=[Options]), loaded(data, allow=name)]
    monkeypatch.setenv("OARLOCK_LOAD_ALLOW", f"a.B, {name}")
    for found in [*results, loaded(data)]:
        assert found["options"].mean.tolist() == found["w"].tolist() == GRID.tolist()
    with pytest.raises(ValueError, match="mkdir"):
        loaded(pickle.dumps(Calls(os.mkdir, ("made",))))


@pytest.mark.parametrize("options", [{"protocol": 2}, {"protocol": 4}, {"safetensors": True}], ids=str)
def test_every_cut_is_an_error(options):
    data = saved({"w": tensor()}, **options)
    for length in range(len(data)):
        with pytest.raises(ValueError, match="can't load the buffer"):
            loaded(data[:length])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"version https://git-lfs.github.com", "LFS"),
        (b"PK\3\4", "zip"),
        (b"hello", "not a checkpoint"),
    ],
)
def test_foreign_files_are_named_with_the_cause(data, cause):
    Path("模型").write_bytes(data)
    with pytest.raises(ValueError, match=f"模型: .*{cause}"):
        paddle.load("模型")


def test_refused_saves_leave_the_old_file():
    paddle.save(tensor(), "net")
    for content, options, error in [
        ([tensor(), threading.Lock()], {}, TypeError),
        ({"model": paddle.nn.Layer()}, {}, ValueError),
        ({"w": tensor(), "epoch": 1}, {"safetensors": True}, ValueError),
        ({"w": tensor()}, {"use_binary_format": True}, NotImplementedError),
        ({"state": {tensor(): 1}}, {}, ValueError),
        ([{(tensor(), 1)}], {}, ValueError),
        (tensor(), {"compress": True}, ValueError),
    ]:
        with pytest.raises(error):
            paddle.save(content, "net", **options)
    assert os.listdir() == ["net"] and paddle.load("net").tolist() == GRID.tolist()


def test_async_save_takes_a_snapshot_keeps_order_and_reports_failure():
    weight = tensor()
    for step in range(5):
        weight.array()[...] = step
        paddle.async_save({"w": weight}, "net")
    weight.array()[...] = -1
    assert paddle.load("net")["w"].array().max() == 4
    with pytest.raises(NotADirectoryError):
        paddle.async_save(weight, "net/inside")
        paddle.clear_async_save_task_queue()
    paddle.clear_async_save_task_queue()


def test_a_failed_save_that_nobody_asked_about_fails_the_process():
    program = "import paddle; log = open('log', 'w'); log.write('whole'); paddle.async_save({}, 'log/inside')"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=120)
    assert (done.returncode, Path("log").read_text()) == (120, "whole") and "was not saved" in done.stderr


def test_shapes_dtypes_and_random_state_need_no_permission():
    found = loaded(saved({"shape": tensor().shape, "dtype": paddle.bfloat16, "random": paddle.get_rng_state()}))
    assert found["shape"] == [2, 3] and found["dtype"] is paddle.bfloat16
    expected = paddle.rand([3]).tolist()
    paddle.set_rng_state(found["random"])
    assert paddle.rand([3]).tolist() == expected


def test_a_full_disk_raises_and_its_error_can_be_collected():
    class Full(io.BytesIO):
        def write(self, data):
            if memoryview(data).nbytes > 100_000:
                raise OSError(errno.ENOSPC, "full")

    def fail():
        with pytest.raises(OSError, match="full") as caught:  # `caught` and this frame form a cycle
            paddle.save({"w": tensor(np.ones(50_000))}, Full())
        return caught.value.errno

    assert fail() == errno.ENOSPC
    gc.collect()
