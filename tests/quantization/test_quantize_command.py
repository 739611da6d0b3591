"""`oarlock quantize`, recording inputs for it, and the predictor's bfloat16."""

import json
import shutil
import warnings

import numpy as np
import pytest
from quantized_runs import integer_layers, predicted
from sklearn.datasets import load_digits

import paddle
from oarlock.backends.cpu import isa
from oarlock.backends.cpu.backend import CpuPlanner
from oarlock.backends.cpu.kernels.products.byte_layout import Runs, longest_burst
from oarlock.formats import recorded_inputs
from oarlock.quantization import files, quantize
from oarlock_cli.main import main
from paddle import inference, nn
from paddle.static import InputSpec

DIGITS = load_digits()
IMAGES = (DIGITS.images[:, None] / 8 - 1).astype("float32")


class Classifier(nn.Layer):
    def __init__(self, chooses=False):
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2D(1, 16, 3, padding=1), nn.Hardswish())
        self.first, self.second = (nn.Conv2D(16, 16, 3, padding=1) for _ in range(2))
        self.head, self.chooses = nn.Linear(256, 10), chooses

    def features(self, x):
        x = self.stem(x)
        x = nn.functional.relu(x + self.first(x))
        return nn.functional.max_pool2d(self.second(x), 2).flatten(1)

    def forward(self, x):
        scores = self.head(self.features(x))
        return scores.argmax(1) if self.chooses else scores


def exported(net, folder):
    net.eval()
    paddle.jit.save(net, str(folder / "inference"), [InputSpec([None, 1, 8, 8], name="image")])
    return folder


@pytest.fixture(scope="module")
def net():
    """Random features, and a head that is fitted to the first thousand digits."""
    paddle.seed(0)
    net = Classifier()
    features = net.features(paddle.to_tensor(IMAGES[:1000])).numpy().astype(float)
    centred, targets = features - features.mean(0), np.eye(10)[DIGITS.target[:1000]]
    weight = np.linalg.solve(centred.T @ centred + 100 * np.eye(256), centred.T @ targets)
    net.head.weight.set_value(weight.astype("float32"))
    net.head.bias.set_value((-features.mean(0) @ weight).astype("float32"))
    return net


@pytest.fixture(scope="module")
def model(net, tmp_path_factory):
    folder = exported(net, tmp_path_factory.mktemp("float") / "modèle")
    (folder / "inference.yml").write_text("labels: digits")
    return folder


@pytest.fixture(scope="module")
def recording(model, tmp_path_factory):
    config = inference.Config(model)
    config.record_inputs(folder := tmp_path_factory.mktemp("recording"))
    predictor = inference.create_predictor(config).clone()
    for batch in np.split(IMAGES[:400], 8):
        predictor.run([batch])
    return folder


def test_the_command_keeps_the_accuracy(model, recording, tmp_path, capsys):
    assert main(["quantize", str(model), str(tmp_path), "--calibration", str(recording), "--json"]) == 0
    printed = capsys.readouterr()
    facts = json.loads(printed.out)
    assert (facts["calibrated_on"], facts["held_back"], facts["gainless_layers"]) == (6, 2, ["conv 3x3 1>16"])
    assert 0 < facts["error"] <= 0.05 and "calibrating" in printed.err
    sizes = [[path.stat().st_size for path in sorted(folder.iterdir())] for folder in (model, tmp_path)]
    assert facts["bytes"] == [program + weights for program, weights, _ in sizes] and sizes[1][1] < sizes[0][1] / 2
    assert (tmp_path / "inference.yml").read_text() == "labels: digits"
    (before, _), (after, labels) = (predicted(folder, IMAGES[1000:]) for folder in (model, tmp_path))
    assert integer_layers(labels) == len(facts["integer_layers"]) == 3
    accuracies = [np.mean(scores.argmax(1) == DIGITS.target[1000:]) for scores in (before, after)]
    assert accuracies[0] > 0.9 and accuracies[1] > accuracies[0] - 0.01
    assert np.sqrt(np.mean((after - before) ** 2)) / before.std() == pytest.approx(facts["error"], rel=0.3)
    in_floats = paddle.jit.load(str(tmp_path / "inference"))(paddle.to_tensor(IMAGES[1000:])).numpy()
    assert np.abs(in_floats - after).mean() < 0.1 * np.abs(before - after).mean()
    with pytest.raises(ValueError, match="already quantised"):
        quantize(tmp_path, tmp_path / "again", recording)


def test_a_smaller_tolerance_leaves_layers_in_floats(model, recording, tmp_path):
    loose = quantize(model, tmp_path, recording, tolerance=1)
    weights = [x.numpy() for x in paddle.jit.load(str(tmp_path / "inference")).state_dict().values() if x.ndim == 4]
    assert [longest_burst(x, Runs.of(x.shape)) for x in weights if x.dtype == np.int8] == [4, 4]
    tight = quantize(model, tmp_path, recording, tolerance=loose.error / 2)
    assert tight.costly_layers and tight.integer_layers and tight.error <= loose.error / 2


def test_the_error_is_measured_before_a_choice(net, model, recording, tmp_path):
    choosing = Classifier(chooses=True)
    choosing.set_state_dict(net.state_dict())
    (samples,) = recording.iterdir()
    outcome = quantize(exported(choosing, tmp_path / "float"), tmp_path / "out", samples)
    assert 0 < outcome.error <= 0.05 and len(outcome.integer_layers) == 3
    assert np.mean(predicted(tmp_path / "out", IMAGES[1000:])[0] == DIGITS.target[1000:]) > 0.9


def test_new_widths_make_no_template(tmp_path):
    net = nn.Sequential(nn.Conv2D(8, 32, 3, padding=1), nn.ReLU(), nn.MaxPool2D(2), nn.Conv2D(32, 16, 1))
    paddle.jit.save(net, str(tmp_path / "float/m"), [InputSpec([1, 8, 16, None])])
    images = [np.random.default_rng(n).standard_normal((1, 8, 16, n), "float32") for n in (40, 41, 77, 300, 53)]
    for number, image in enumerate(images):
        np.save(tmp_path / f"{number}.npy", image)
    assert len(quantize(tmp_path / "float", tmp_path / "out", tmp_path).integer_layers) == 2
    predictor = inference.create_predictor(inference.Config(tmp_path / "out"))
    predictor.run(images[:1])
    count = CpuPlanner.graph_templates
    outputs = [predictor.run([image])[0].numpy() for image in images]
    assert CpuPlanner.graph_templates == count
    for image, out in zip(images, outputs):
        assert (out - net(paddle.to_tensor(image)).numpy()).std() < 0.05 * out.std()


GOOD = IMAGES[:2]
BAD_SAMPLES = {
    "holds the arrays .'x'., and the model's inputs are .'image'.": {"x": GOOD},
    "must hold float32, not float64": {"image": GOOD.astype(float)},
    "must have 4 axes": {"image": GOOD[0]},
    r"shape \[2, 3, 8, 8\]": {"image": GOOD.repeat(3, 1)},
    "'image' holds NaN": {"image": GOOD * np.nan},
    "infinity reaches a layer": {"image": np.full_like(GOOD, np.inf)},
    "'image' is empty": {"image": GOOD[:0]},
    "damaged, or holds something other": {"image": np.array([None])},
}


@pytest.mark.parametrize("message", BAD_SAMPLES)
def test_a_bad_sample_is_named(model, tmp_path, message):
    np.savez(tmp_path / "bad.npz", **BAD_SAMPLES[message])
    np.save(tmp_path / "good.npy", GOOD)
    with pytest.raises(ValueError, match=rf"bad\.npz.*{message}"):
        quantize(model, tmp_path / "out", tmp_path)
    assert not (tmp_path / "out").exists()


def test_bad_folders(model, recording, tmp_path, capsys):
    (tmp_path / "notes.md").write_text("mine")
    before = {path: path.read_bytes() for path in model.iterdir()}
    for out, calibration, message in [
        (tmp_path / "out", tmp_path, "holds no .npy or .npz file"),
        (tmp_path / "out", tmp_path / "none", "does not exist"),
        (model, recording, "holds the model itself"),
        (tmp_path, recording, "holds other files, such as notes.md"),
        (tmp_path / "notes.md/out", recording, "is not a folder"),
    ]:
        assert main(["quantize", str(model), str(out), "--calibration", str(calibration)]) == 2
        assert message in capsys.readouterr().err
    assert before == {path: path.read_bytes() for path in model.iterdir()}
    assert [path.name for path in tmp_path.iterdir()] == ["notes.md"]


def test_a_failed_write_leaves_nothing(model, tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        files.Destination(tmp_path / "out", files.ExportFiles.at(str(model))).write(files.Contents(b"a", b"b"))
    assert not list(tmp_path.iterdir())


def test_recording_stops_at_its_limit_or_a_fault(model, tmp_path, monkeypatch):
    monkeypatch.setenv("OARLOCK_RECORD_INPUTS", str(tmp_path))
    monkeypatch.setattr(recorded_inputs, "MAX_RUNS", 2)
    first, second = (inference.create_predictor(inference.Config(model)) for _ in range(2))
    for start in range(3):
        first.run([IMAGES[start : start + 50]])
    (folder,) = tmp_path.iterdir()
    np.testing.assert_array_equal([np.load(x)["image"] for x in sorted(folder.iterdir())], [IMAGES[:50], IMAGES[1:51]])
    shutil.rmtree(folder)
    folder.write_text("in the way")
    with pytest.warns(UserWarning, match="no more inputs are recorded"):
        assert second.run([IMAGES[:50]])[0].shape == [50, 10]


@pytest.mark.parametrize("dots", [(), ("bfloat16",)])
def test_bfloat16_needs_the_instructions_and_the_switch(model, monkeypatch, dots):
    level = isa.Isa(f"plain {dots}", 32, 16, True, False, (), dots)
    monkeypatch.setattr(isa, "LEVELS", {level.name: level})
    monkeypatch.setattr(isa, "supported", lambda: [level])
    config, x = inference.Config(model), IMAGES[:50]
    config.enable_mkldnn_bfloat16()
    with isa.use(level.name), warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        (plain, _), (out, labels), _, (again, _) = (predicted(each, x) for each in (model, config, config, model))
    np.testing.assert_array_equal(again, plain)  # the two have cache entries of their own
    assert sum(label.startswith("bfloat16") for label in labels) == 3 * len(dots)
    assert ["float32 is kept" in str(each.message) for each in said] == [True] * (not dots)
    assert (0 < np.abs(out - plain).max() < 0.03) if dots else np.array_equal(out, plain)
