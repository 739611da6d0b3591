"""Tests that any device must pass. They run in a process of their own, on the device that TEST_DEVICE names."""

import copy
import gc
import os
import pickle
import runpy
from pathlib import Path

import numpy as np
import pytest

import paddle
from oarlock import profiling
from oarlock.backends import conformance
from oarlock.core import devices
from paddle import nn, static

DEVICE = os.environ["TEST_DEVICE"]
KIND = DEVICE.partition(":")[0]
DATA = np.random.default_rng(0).normal(size=(12, 6)).astype("float32")


@pytest.fixture(autouse=True)
def place():
    found = paddle.set_device(DEVICE)
    paddle.set_device("cpu")
    yield found
    paddle.set_device("cpu")


def on_both(program, tolerance=1e-4):
    results = []
    for device in ("cpu", DEVICE):
        paddle.set_device(device)
        paddle.seed(0)
        results.append(program())
    np.testing.assert_allclose(results[1], results[0], rtol=tolerance, atol=tolerance)


def test_a_layer_comes_back_to_the_cpu():
    layer = nn.BatchNorm1D(3).to(DEVICE)
    assert layer.cpu() is layer and all(x.place.is_cpu_place() for x in layer.state_dict().values())


def losses(network, optimizer, x, steps=4):
    for _ in range(steps):
        loss = network(x).square().mean()
        loss.backward()
        optimizer.step()
        optimizer.clear_grad()
        yield float(loss)


@pytest.mark.parametrize("name", conformance.CHECKS)
def test_conforms(name):
    conformance.CHECKS[name](devices.open_device(KIND))


def test_the_demo_network_trains_to_the_same_losses():
    demo = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "train_digits.py"))
    rng = np.random.default_rng(0)
    images, labels = rng.random((48, 1, 8, 8), "float32"), rng.integers(0, 10, 48)

    def program():
        network = demo["build_network"](8, 8)
        assert network.parameters()[0].place == paddle.zeros([]).place
        return list(demo["train"](network, images, labels, 1, 8))

    on_both(program, 2e-3)


@pytest.mark.parametrize("full_graph", [None, False, True])
def test_a_transformer_trains_with_dropout_and_clipping(full_graph):
    def program():
        network = nn.Sequential(nn.Embedding(9, 8), nn.TransformerEncoderLayer(8, 2, 16))
        clip = nn.ClipGradByGlobalNorm(0.1)
        optimizer = paddle.optimizer.Momentum(0.1, parameters=network.parameters(), grad_clip=clip)
        network = network if full_graph is None else paddle.jit.to_static(network, full_graph=full_graph)
        return list(losses(lambda x: network(x)[..., 0], optimizer, paddle.randint(0, 9, [2, 5])))

    on_both(program)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_mixed_precision_learns(dtype):
    paddle.set_device(DEVICE)
    network, scaler = nn.Linear(6, 2), paddle.amp.GradScaler(init_loss_scaling=64)
    optimizer, found = paddle.optimizer.SGD(0.1, network.parameters()), []
    for _ in range(3):
        with paddle.amp.auto_cast(dtype=dtype):
            out = network(paddle.to_tensor(DATA))
        loss = out.astype("float32").square().mean()
        scaler.scale(loss).backward()
        scaler.step(optimizer)
        scaler.update()
        optimizer.clear_grad()
        found.append(float(loss))
    assert out.dtype == getattr(paddle, dtype) and found[2] < found[1] < found[0]


def test_new_tensors_go_to_the_current_device(place):
    paddle.set_device(DEVICE)
    made = [paddle.zeros([]), paddle.ones([2]), paddle.arange(3), paddle.randn([2]), paddle.to_tensor(1.0)]
    assert {x.place for x in made} == {place} and paddle.get_device() == DEVICE and DEVICE in repr(made[0])
    host = paddle.to_tensor([1, 0], place="cpu")
    assert nn.functional.one_hot(host, 2).place.is_cpu_place() and paddle.ones_like(host).place.is_cpu_place()


def test_moved_tensors_work_while_the_cpu_is_current(place):
    x = paddle.to_tensor(DATA, stop_gradient=False)
    there = x.to(DEVICE)
    assert there.to(place) is there and paddle.zeros_like(there).place == copy.deepcopy(there).place == place
    (paddle.tril(there).cpu() * 2).sum().backward()
    assert x.grad.place.is_cpu_place()
    np.testing.assert_array_equal(x.grad.numpy(), np.tril(np.full_like(DATA, 2)))
    network = nn.Sequential(nn.Linear(6, 3), nn.BatchNorm1D(3), nn.Dropout(0.1), nn.Linear(3, 1)).to(DEVICE)
    assert np.isfinite(
        list(losses(network, paddle.optimizer.Adam(0.01, parameters=network.parameters()), there.detach()))
    ).all()
    assert {p.place for p in copy.deepcopy(network).parameters()} == {place}


def test_views_and_writes():
    def program():
        x = paddle.to_tensor(DATA)
        row = x[2]
        x[1:] = x[:-1]
        x.T[0] += 1
        row.scale_(3)
        x[x > 2] = 0
        return x.numpy()

    on_both(program)


def test_tensors_on_different_devices_are_refused():
    there = paddle.to_tensor(DATA, place=DEVICE)
    with pytest.raises(ValueError, match=f"different devices.*{DEVICE}.*cpu"):
        there + paddle.to_tensor(DATA)
    np.testing.assert_array_equal((there * paddle.to_tensor(2.0)).numpy(), DATA * 2)


def test_no_such_device_and_no_room():
    with pytest.raises(ValueError, match=f"no device {KIND}:99"):
        paddle.set_device(f"{KIND}:99")
    paddle.set_device(DEVICE)
    with pytest.raises(MemoryError, match=f"{DEVICE} is out of memory"):
        paddle.ones([paddle.device.get_device_properties().total_memory])
    assert float(paddle.ones([3]).sum()) == 3


def test_checkpoints_do_not_depend_on_the_device(tmp_path, place):
    network, path = nn.Linear(6, 2), str(tmp_path / "weights")
    paddle.save(network.state_dict(), path + ".host")
    paddle.save(network.to(DEVICE).state_dict(), path)
    assert pickle.loads(Path(path).read_bytes()).keys() == pickle.loads(Path(path + ".host").read_bytes()).keys()
    other = nn.Linear(6, 2)
    other.set_state_dict(paddle.load(path))
    np.testing.assert_array_equal(other.weight.numpy(), network.weight.numpy())
    paddle.set_device(DEVICE)
    assert paddle.load(path + ".host")["weight"].place == place


def test_a_predictor_runs_on_the_device(tmp_path, place):
    network = nn.Sequential(nn.Linear(6, 4), nn.Softmax()).to(DEVICE)
    paddle.jit.save(network, str(tmp_path / "net"), [static.InputSpec([None, 6])])
    config = paddle.inference.Config(str(tmp_path))
    config.enable_use_gpu(100) if KIND == "gpu" else config.enable_custom_device(KIND)
    (out,) = paddle.inference.create_predictor(config).run([paddle.to_tensor(DATA)])
    assert out.place == place
    np.testing.assert_allclose(out.numpy(), network.to("cpu")(paddle.to_tensor(DATA)).numpy(), atol=1e-5)


def regression(guards):
    with static.device_guard(guards[0]):
        x = static.data("x", [-1, 6])
        hidden = static.nn.fc(x, 4, activation="tanh")
    with static.device_guard(guards[1]):
        return x, static.nn.fc(hidden, 1).square().mean()


@pytest.fixture
def static_mode():
    paddle.enable_static()
    yield
    paddle.disable_static()


def test_an_executor_trains_on_its_place(static_mode):
    def program():
        with static.scope_guard(static.Scope()), static.program_guard(static.Program(), static.Program()):
            _, loss = regression([None, None])
            paddle.optimizer.Adam(0.05).minimize(loss)
            executor = static.Executor()
            executor.run(static.default_startup_program())
            return [executor.run(feed={"x": DATA}, fetch_list=[loss])[0] for _ in range(3)]

    on_both(program)


@pytest.mark.parametrize("workers", [0, 1])
def test_a_loader_copies_ahead(workers, place):
    class Rows(paddle.io.Dataset):
        def __len__(self):
            return len(DATA)

        def __getitem__(self, at):
            return {"row": paddle.to_tensor(DATA[at]) * 2}

    paddle.set_device(DEVICE)
    batches = [batch["row"] for batch in paddle.io.DataLoader(Rows(), batch_size=3, num_workers=workers)]
    assert {batch.place for batch in batches} == {place}
    np.testing.assert_array_equal(paddle.concat(batches).numpy(), DATA * 2)


def test_streams_events_and_memory_figures():
    paddle.set_device(DEVICE)
    device = paddle.device
    stream, start = device.Stream(), device.Event(enable_timing=True)
    gc.collect()  # so that what earlier tests left is not freed in the middle
    device.reset_peak_memory_stats()
    before = device.max_memory_allocated()
    with device.stream_guard(stream):
        assert device.current_stream() is stream
        start.record()
        total = paddle.ones([1 << 16]).sum()
    device.current_stream().wait_stream(stream)
    assert float(total) == 1 << 16 and start.elapsed_time(stream.record_event()) >= 0
    assert device.max_memory_allocated() >= before + (1 << 18) > device.memory_allocated()
    assert DEVICE in device.get_available_device()


def test_the_profiler_shows_a_host_fallback():
    x = paddle.to_tensor(DATA[:6], place=DEVICE)
    with profiling.Recording().active() as recording:
        paddle.linalg.inv(x @ x)
    assert {(row.name, row.kind) for row in recording.rows()} == {
        (f"{DEVICE} matmul", "kernel"),
        (f"{DEVICE} inverse", "detour"),
    }
