"""A model that was opened before starts from the cache, and nothing that is wrong with the cache changes a result."""

import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest
from formats import recorded_exports as recorded

import paddle
from oarlock.backends.cpu.backend import CpuPlanner, always_compiling
from oarlock.backends.cpu.codegen import jit
from oarlock.compiler import cache
from oarlock.formats import start_cache
from paddle import inference, nn


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Models' entries go here, while the kernels stay where other tests have compiled them."""
    path = cache._path

    def apart(key, kind):
        return tmp_path / path(key, kind).name if kind == cache.MODEL else path(key, kind)

    monkeypatch.setattr(cache, "_path", apart)
    monkeypatch.setattr(start_cache.cpu, "LOADED_AT", 2e10)  # sources may be edited while tests run
    return tmp_path


class Net(nn.Layer):
    def __init__(self, seed):
        super().__init__()
        paddle.seed(seed)
        self.features = nn.Sequential(
            nn.Conv2D(3, 16, 3, padding=1),
            nn.BatchNorm2D(16),
            nn.Conv2D(16, 16, 3, padding=1, groups=16),
            nn.MaxPool2D(2),
            nn.Upsample(scale_factor=2, mode="bilinear"),
        )
        self.table = self.create_parameter([24, 16])
        self.register_buffer("kept", paddle.arange(24) % 3 > 0)
        self.eval()

    def forward(self, x):
        scores = paddle.matmul(self.features(x).transpose([0, 2, 3, 1]), self.table.flip(0), transpose_y=True)
        return scores * (self.kept & (scores > 1e9).logical_not()).astype("float32"), scores.mean()


def exported(folder, seed=0):
    with paddle.utils.unique_name.guard():
        net = Net(seed)
        paddle.jit.save(net, str(folder / "net"), [paddle.static.InputSpec([None, 3, 32, None])])
    return net


def opened(folder):
    return inference.create_predictor(inference.Config(str(folder)))


def is_parsed(predictor):
    return predictor._model._model is not None


def check(predictor, net, *shape):
    x = paddle.to_tensor(np.random.default_rng(0).standard_normal(shape, "float32"))
    for found, expected in zip(predictor.run([x]), net(x), strict=True):
        np.testing.assert_allclose(found.numpy(), expected.numpy(), rtol=1e-4, atol=1e-5)


def test_a_second_start_neither_parses_nor_lowers(folder):
    net = exported(folder)
    check(opened(folder), net, 1, 3, 32, 40)
    predictor, made = opened(folder), CpuPlanner.graph_templates
    for width in (40, 58, 130):
        check(predictor, net, 1, 3, 32, width)
    assert CpuPlanner.graph_templates == made and not is_parsed(predictor)


def test_later_starts_add_what_the_entry_lacks(folder):
    net, shapes = exported(folder), [(1, 3, 32, 40), (3, 3, 32, 44), (1, 3, 48, 40)]
    for shape in shapes:
        check(opened(folder), net, *shape)
    predictor, made = opened(folder), CpuPlanner.graph_templates
    for shape in shapes:
        check(predictor, net, *shape)
    assert CpuPlanner.graph_templates == made and not is_parsed(predictor)
    with pytest.raises(ValueError, match=r"net\.json can't run on 'x' of shape \[1, 4, 32, 40\]"):
        predictor.run([paddle.ones([1, 4, 32, 40])])
    predictor.try_shrink_memory()
    check(predictor, net, *shapes[0])


def test_other_weights_have_their_own_entry(folder):
    nets = exported(folder / "0", 0), exported(folder / "1", 1)
    for seed in (0, 1, 0):
        shutil.copy(folder / "0" / "net.json", folder)
        shutil.copy(folder / str(seed) / "net.pdiparams", folder)
        check(predictor := opened(folder), nets[seed], 1, 3, 32, 40)
    assert len(list(folder.glob("*.model"))) == 2 and not is_parsed(predictor)


@pytest.mark.parametrize("fault", ["cut", "flipped", "processor", "version"])
def test_a_damaged_or_stale_entry_only_costs_time(folder, fault, monkeypatch):
    net = exported(folder)
    check(opened(folder), net, 1, 3, 32, 40)
    (entry,) = folder.glob("*.model")
    data = bytearray(entry.read_bytes())
    data[200] ^= fault == "flipped"
    entry.write_bytes(data[: len(data) // 2] if fault == "cut" else data)
    with monkeypatch.context() as patch:
        if fault == "processor":
            patch.setattr(jit, "target", lambda: "another")
        if fault == "version":
            patch.setattr(start_cache.oarlock, "__version__", "0")
        predictor = opened(folder)
    assert is_parsed(predictor)
    check(predictor, net, 1, 3, 32, 40)


def test_a_stored_kernel_is_compiled_again_if_the_cache_has_lost_it(folder, monkeypatch):
    from oarlock.backends.cpu.pool import worker

    stored = pickle.loads(pickle.dumps(worker()))
    monkeypatch.setenv("OARLOCK_CACHE_DIR", str(folder / "empty"))
    monkeypatch.setattr(jit, "_stored", {})
    assert stored.load() == worker().load()


def test_a_model_in_memory_leaves_nothing_on_disk(folder):
    net = exported(folder)
    contents = [(folder / f"net.{suffix}").read_bytes() for suffix in ("json", "pdiparams")]
    check(recorded.open_from_memory(*contents), net, 1, 3, 32, 40)
    assert not list(folder.glob("*.model"))


@pytest.mark.parametrize("name", [name for name in recorded.names() if name.startswith(("if_", "loop_", "cell_in"))])
def test_branches_and_loops_start_from_the_cache(folder, name):
    config, samples = inference.Config(*map(str, recorded.write(name, folder))), recorded.samples(name)
    with always_compiling():
        recorded.predict(inference.create_predictor(config), samples[0][0])
        predictor = inference.create_predictor(config)
        assert not is_parsed(predictor)
        for inputs, outputs in samples:
            recorded.assert_same(recorded.predict(predictor, inputs), outputs)


SCRIPT = """
import sys
import numpy as np
from oarlock.backends import cpu
from paddle import inference

cpu.LOADED_AT = 2e10
predictor = inference.create_predictor(inference.Config(sys.argv[1]))
predictor.get_input_handle("x").copy_from_cpu(np.ones((1, 3, 32, 40), "float32"))
predictor.run()
slow = ["google.protobuf", "oarlock.backends.cpu.planner", "oarlock.formats.operators", "paddle.tensor"]
print(predictor.get_output_handle(predictor.get_output_names()[1]).copy_to_cpu(), *set(slow) & set(sys.modules))
print(predictor.run([np.ones((1, 3, 32, 40), "float32")])[1].item())
"""


def test_another_process_imports_little(folder, monkeypatch):
    expected = exported(folder)(paddle.ones([1, 3, 32, 40]))[1].item()
    monkeypatch.setenv("OARLOCK_CACHE_DIR", str(folder / "cache"))
    first, second = (subprocess.check_output([sys.executable, "-c", SCRIPT, folder], text=True).split() for _ in "12")
    assert "oarlock.formats.operators" in first
    assert list(map(float, second)) == pytest.approx([expected] * 2, abs=1e-5)
