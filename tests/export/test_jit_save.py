"""What `paddle.jit.save` writes, read again."""

import copy
import json
import pathlib

import numpy as np
import pytest

import paddle
import paddle.nn.functional as F
from oarlock import ops
from oarlock.formats import export
from paddle import inference, nn
from paddle.static import InputSpec

ROWS = InputSpec([None, 2])


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paddle.seed(0)


def reloaded(layer, *specs, **configs):
    paddle.jit.save(layer, "model", list(specs) or None, **configs)
    return paddle.jit.load("model")


def operators(path="model.json"):
    return json.loads(pathlib.Path(path).read_bytes())["program"]["regions"][0]["blocks"][0]["ops"]


def predictor():
    return inference.create_predictor(inference.Config("model.json", "model.pdiparams"))


def files():
    return {path.as_posix(): path.read_bytes() for path in pathlib.Path().rglob("*") if path.is_file()}


def close(found, wanted):
    if isinstance(found, list):
        for pair in zip(found, wanted, strict=True):
            close(*pair)
    else:
        assert (found.shape, found.dtype) == (wanted.shape, wanted.dtype)
        np.testing.assert_allclose(found.numpy(), wanted.numpy(), rtol=1e-4, atol=1e-5)


def test_a_stored_export_keeps_opening():
    prefix = pathlib.Path(__file__).parent / "files" / "oarlock-0.1"
    with np.load(f"{prefix}.npz") as stored:
        close(paddle.jit.load(prefix)(stored["image"]), paddle.to_tensor(stored["scores"]))


def images():
    return nn.Sequential(
        nn.Conv2D(2, 4, 3, stride=2, padding="SAME"),
        nn.BatchNorm2D(4),
        nn.MaxPool2D(2, ceil_mode=True),
        nn.Conv2DTranspose(4, 4, 3, stride=2, output_padding=1),
        nn.GroupNorm(2, 4),
        nn.Upsample(scale_factor=1.5, mode="bilinear"),
        nn.AdaptiveAvgPool2D(2),
        nn.Dropout(),
        nn.Softmax(1),
    )


class Speech(nn.Layer):
    def __init__(self):
        super().__init__()
        self.lstm = nn.LSTM(3, 2, 2, direction="bidirect")

    def forward(self, x):
        lengths = paddle.arange(x.shape[0]) % x.shape[1] + 1
        return self.lstm(x, sequence_length=lengths)[0]


NETWORKS = {
    "images": (images, [None, 2, None, None], "conv2d batch_norm_ pool2d conv2d_transpose group_norm bilinear_interp"),
    "lstm": (Speech, [None, None, 3], "rnn"),
    "transformer": (lambda: nn.TransformerEncoderLayer(4, 2, 6), [None, None, 4], "layer_norm softmax matmul"),
}


@pytest.mark.parametrize("name", NETWORKS)
def test_a_network_keeps_its_coarse_operators_and_takes_any_size(name):
    make, shape, kinds = NETWORKS[name]
    net = make()
    loaded = reloaded(net, InputSpec(shape))
    assert net.training
    assert {f"1.{kind}" for kind in kinds.split()} <= {operator["#"] for operator in operators()}
    stored = {operator["A"][-1]: operator["OA"][2] for operator in operators() if operator["#"] == "p"}
    assert stored == {weight.name: weight.trainable for weight in net.parameters()}
    net.eval()
    for sizes in [(1, 5, 8), (3, 9, 6)]:
        supply = iter(sizes)
        x = paddle.randn([size or next(supply) for size in shape])
        close(loaded(x), net(x))


def pooled_by_the_primitive(x):
    pads = tuple([(0, size % 2) for size in x.dims[2:]])
    return ops.max_pool(x, window=(2, 2), strides=(2, 2), pads=pads, dilations=(1, 1))


@pytest.mark.parametrize("pool", [nn.MaxPool2D(2, ceil_mode=True), pooled_by_the_primitive])
def test_padding_that_depends_on_the_size_is_never_the_largest(pool):
    x = -1 - paddle.rand([1, 2, 5, 7])
    close(reloaded(pool, InputSpec([1, 2, None, None]))(x), pool(x))


def reshuffled(x):
    count, length = x.shape
    y = paddle.concat([x[:, 1:-1], x[:, ::-2], x[:, length // 2 :], F.pad(x, [0, 0, 1, length % 3])], 1)
    y[1::2, -2:] = length * 0.5
    return y.reshape([-1, count]).T + paddle.arange(count).astype("float32")[:, None], x + x.sum(1)[:, None] * x[:1]


def test_sizes_become_arithmetic_on_shapes():
    loaded = reloaded(reshuffled, InputSpec([None, None]))
    for shape in [(1, 2), (2, 3), (5, 7), (4, 8)]:
        x = paddle.randn(shape)
        close(loaded(x), reshuffled(x))


def positives(x):
    found = x[x > 0]
    return paddle.stack([found, found * 2], 1), paddle.ones([(x < 0).sum()])


def test_sizes_may_come_from_the_data():
    loaded = reloaded(positives, InputSpec([None]))
    for values in [[1.0, -1, 2], [-1.0], [3.0]]:
        close(loaded(paddle.to_tensor(values)), positives(paddle.to_tensor(values)))


def test_fine_tuning_gives_the_same_gradients():
    class Net(nn.Layer):
        def __init__(self):
            super().__init__()
            self.frozen, self.fc = nn.Linear(2, 2), nn.Linear(2, 2)
            self.frozen.weight.trainable = False

        def forward(self, x):
            y = self.fc(self.frozen(x))
            with paddle.no_grad():
                peak = y.max()
            return (y * y.detach() * peak).sum()

    net, x = Net(), paddle.randn([3, 2])
    loaded = reloaded(net, ROWS)
    for layer in (net, loaded):
        layer(x).backward()
    found = {weight.name.rpartition("_")[0]: weight for weight in loaded.parameters()}
    for weight in net.parameters():
        assert found[weight.name].trainable == weight.trainable
        if weight.trainable:
            close(found[weight.name].grad, weight.grad)


def nested(x, extra, scale=2):
    total = (x + extra["shift"]) * scale
    total.name = "total"
    return {"z": (total, 3, x > 0, paddle.to_tensor([2**60 + 1])), "a": [total, None, x]}


def test_nested_inputs_and_outputs_are_flattened_with_sorted_keys():
    loaded = reloaded(
        nested, ROWS, {"unused": InputSpec([], "int64", "step"), "shift": InputSpec([2], name="extra_0")}, 3
    )
    assert predictor().get_input_names() == ["x", "extra_0", "step"]
    assert predictor().get_output_names() == ["total", *(f"fetch_name_{at}" for at in range(1, 5))]
    x, extra = paddle.randn([3, 2]), {"unused": paddle.to_tensor(1), "shift": paddle.randn([2])}
    total = (x + extra["shift"]) * 3
    outputs = loaded(x, extra)
    close(outputs[:4], [total, x, total, x > 0])
    assert outputs[4].tolist() == [2**60 + 1]


@pytest.mark.parametrize(
    ("named", "inputs"),
    [([], ["image", "scale"]), (["image"], ["image", "scale"]), (["idle"], ["idle", "image", "scale"])],
)
def test_a_dict_spec_may_leave_out_entries_of_the_static_functions(named, inputs):
    specs = {name: InputSpec([None, 2], name=name) for name in ("scale", "idle", "image")}
    function = paddle.jit.to_static(lambda given: given["image"] / given["scale"], [specs], full_graph=True)
    loaded = reloaded(function, {name: specs[name] for name in named})
    assert predictor().get_input_names() == inputs
    assert loaded(*[paddle.full([1, 2], len(name) ** 2.0 + (name == "image") * 25) for name in inputs]).tolist() == [
        [2, 2]
    ]


def sums_of_sections(x, counts):
    sections, sums = [], []
    for at in range(counts.shape[0]):
        sections.append(x[: counts[at]].shape[0])
    for at, piece in enumerate(x.split(sections)):
        sums.append(piece.sum(0) * (at + 1))
    return paddle.stack(sums)


def test_split_into_sections_that_a_loop_collected():
    loaded = reloaded(sums_of_sections, ROWS, InputSpec([None], "int64"))
    x = paddle.randn([5, 2])
    for counts in ([5], [1, 0, 4], [3, 2]):
        close(loaded(x, paddle.to_tensor(counts)), sums_of_sections(x, paddle.to_tensor(counts)))


def with_a_divisor(x):
    doubled = x * 2
    return paddle.gcd(doubled, x) + 1


def test_an_error_names_the_line_that_cannot_be_exported():
    line = with_a_divisor.__code__.co_firstlineno + 2
    with pytest.raises(export.ExportError, match=rf"gcd comes from .*test_jit_save.py:{line}$"):
        paddle.jit.save(with_a_divisor, "model", [InputSpec([2], "int64")])


def both(x, y):
    return x + 1, y * 2


def test_output_spec_chooses_outputs_and_may_drop_inputs():
    function = paddle.jit.to_static(both, [ROWS, ROWS], full_graph=True)
    x, y = paddle.randn([1, 2]), paddle.randn([3, 2])
    close(reloaded(function, output_spec=[1, 0])(x, y), [y * 2, x + 1])
    close(reloaded(function, output_spec=function.outputs[1:], input_names_after_prune=["y"])(y), y * 2)
    with pytest.raises(ValueError, match="the outputs need"):
        reloaded(function, input_names_after_prune=["y"])
    with pytest.raises(ValueError, match="positions below 2"):
        reloaded(function, output_spec=[2])


class Coder(nn.Layer):
    def __init__(self):
        super().__init__()
        self.inner, self.outer, self.judge = nn.Linear(2, 3), nn.Linear(3, 2), nn.Linear(2, 1)

    @paddle.jit.to_static(input_spec=[ROWS], full_graph=True)
    def score(self, x):
        return self.judge(x)

    @paddle.jit.to_static(input_spec=[ROWS], full_graph=True)
    def forward(self, x):
        return self.outer(self.encode(x))

    @paddle.jit.to_static(input_spec=[ROWS], full_graph=True)
    def encode(self, x):
        return self.inner(x).tanh()


@pytest.mark.parametrize("combine_params", [False, True])
def test_static_methods_share_their_weights_when_loaded(combine_params):
    net, x = Coder(), paddle.randn([4, 2])
    loaded = reloaded(net, combine_params=combine_params)
    assert len(loaded.parameters()) == 6
    assert sum(operator["#"] == "p" for operator in operators()) == (6 if combine_params else 4)
    for layer in (loaded, copy.deepcopy(loaded), paddle.jit.load(".")):
        close([layer(x), layer.encode(x)], [net(x), net.encode(x)])


def test_the_other_configs():
    net, x = Coder(), paddle.randn([4, 2])
    paddle.jit.save(net, "skipped", skip_forward=True)
    assert sorted(name for name in files() if name.endswith("json")) == ["skipped.encode.json", "skipped.score.json"]
    close(paddle.jit.load("skipped.encode")(x), net.encode(x))
    paddle.jit.save(net.inner, "apart/model", [ROWS], separate_parameters=True)
    assert f"apart/{net.inner.bias.name}" in files()
    close(paddle.jit.load("apart")(x), net.inner(x))
    plain = net.inner(x)
    net.inner.register_forward_post_hook(lambda layer, args, out: out * 2)
    close(reloaded(net.inner, ROWS)(x), plain * 2)
    close(reloaded(net.inner, ROWS, with_hook=False)(x), plain)


def test_a_loaded_model_can_be_saved_again():
    net, x = nn.Linear(2, 3), paddle.randn([4, 2])
    close(reloaded(reloaded(net, InputSpec([None, 2], name="rows")))(x), net(x))
    assert predictor().get_input_names() == ["rows"]


def chatty(x):
    y = x * 2
    y.register_hook(lambda grad: grad * 100)
    print(y)
    assert y.sum() > 0
    return y


def test_prints_asserts_and_gradient_hooks_are_left_out(capsys):
    close(reloaded(chatty, ROWS)(-paddle.ones([1, 2])), paddle.full([1, 2], -2.0))
    assert not capsys.readouterr().out


def test_weights_of_one_name_and_large_constants_are_all_stored():
    first, second, table = nn.Linear(2, 2), nn.Linear(2, 2), np.arange(200, dtype="float32").reshape(2, 100)
    second.weight.name = first.weight.name = "x"

    def function(x):
        return second(first(x)) @ paddle.to_tensor(table)

    x = paddle.randn([3, 2])
    close(reloaded(function, ROWS)(x), function(x))


def test_an_export_without_weights_leaves_no_old_ones():
    reloaded(nn.Linear(2, 2), ROWS)
    close(reloaded(nn.ReLU(), ROWS)(-paddle.ones([1, 2])), paddle.zeros([1, 2]))
    assert list(files()) == ["model.json"]


class Inexpressible(nn.Layer):
    def forward(self, x):
        return paddle.linalg.matrix_exp(x), x.view("int32")


def test_a_failed_export_changes_nothing(monkeypatch):
    reloaded(nn.Linear(2, 2), ROWS)
    before, net = files(), Inexpressible()
    with pytest.raises(NotImplementedError, match="bitcast, matrix_exp"):
        reloaded(net, InputSpec([2, 2]))
    assert net.training

    def full_disk(file, array):
        raise OSError("no space")

    monkeypatch.setattr("oarlock.formats.export.pir.write_record", full_disk)
    with pytest.raises(OSError, match="no space"):
        reloaded(nn.Linear(2, 3), ROWS)
    assert files() == before


@pytest.mark.parametrize(
    ("arguments", "configs", "message"),
    [
        ((nn.ReLU(), "out/", [ROWS]), {}, "names a folder"),
        ((nn.ReLU(), "model"), {}, "give an input_spec"),
        ((nn.ReLU(), "model", [ROWS, ROWS]), {}, "does not fit"),
        ((nn.ReLU(), "model", [ROWS]), {"colour": 1}, "takes no colour"),
        ((both, "model", [InputSpec([1], name="x")] * 2), {}, "different names"),
        ((lambda x: 1, "model", [ROWS]), {}, "no tensor"),
    ],
)
def test_bad_arguments(arguments, configs, message):
    with pytest.raises(ValueError, match=message):
        paddle.jit.save(*arguments, **configs)
    assert not files()


def test_names_stay_text():
    name, folder = '图 "像"\\\n', pathlib.Path("模 型[1]")
    paddle.jit.save(nn.Linear(2, 1), folder / "model", [InputSpec([None, 2], name=name)])
    assert paddle.jit.load(folder / "model")._input_spec()[0].name == name


def test_a_loop_may_declare_the_sizes_that_it_changes(tmp_path):
    def grow(x):
        paddle.jit.api.set_dynamic_shape(x, [-1, -1])
        while x[0, -1] < 2:
            x = paddle.concat([x, x[:, -1:] + 1], 1)
        return x

    paddle.jit.save(paddle.jit.to_static(grow, [InputSpec([1, 1])], full_graph=True), str(tmp_path / "grow"))
    assert paddle.jit.load(str(tmp_path / "grow"))(paddle.zeros([1, 1])).tolist() == [[0, 1, 2]]


def test_only_a_static_functions_own_program_is_pruned_to_its_outputs():
    specs = [InputSpec([2], name="used"), InputSpec([2], name="unused")]
    function = paddle.jit.to_static(lambda x, y: x + 1, specs, full_graph=True)
    assert function.main_program.clone()._prune(function.outputs).global_block().ops == []
    assert list(function.main_program._prune(function.outputs).feeds) == ["used"]
