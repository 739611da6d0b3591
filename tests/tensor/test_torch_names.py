"""The names and keywords that Paddle has from PyTorch. The values are those of PaddlePaddle 3.3.1."""

import builtins
import functools
import hashlib
import os
from pathlib import Path

import numpy as np
import pytest

import paddle
from paddle import compat, nn

# Each line is a callable, and the keywords beyond its parameters that PaddlePaddle 3.3.1 was seen to accept.
ALIASES = [line.split() for line in Path(__file__).with_name("keyword_aliases.txt").read_text().splitlines()]


def matrix():
    return paddle.to_tensor([[1.0, 4, 4], [3, 2, 5]])


def test_every_alias_is_accepted():
    """Python names the first keyword that it does not know."""
    for path, *keywords in ALIASES:
        function = functools.reduce(getattr, path.split("."), paddle)
        for keyword in keywords:
            target = [matrix()] if path.endswith("_") and "__" not in path and keyword != "input" else []
            with pytest.raises(TypeError, match="no_such_keyword"):
                function(*target, **{keyword: matrix(), "no_such_keyword": 1})


def test_aliases_reach_the_right_parameter():
    x, index, net = matrix(), paddle.to_tensor([[0, 1, 0]]), nn.Sequential(nn.Linear(2, 2))
    assert (len(net.parameters(recurse=False)), len(net.parameters(recurse=True))) == (0, 2)
    assert len(nn.LayerList(modules=[net]).append(module=net).extend(modules=[net])) == 3
    assert nn.LayerList([net]).insert(0, module=net) is None
    assert paddle.eye(n=1, m=2).tolist() == [[1, 0]]
    assert paddle.isin(elements=x[0], test_elements=x[0, :1]).tolist() == [True, False, False]
    assert paddle.searchsorted(x[0], input=x[1]).tolist() == [1, 1, 3]
    assert x.clone().uniform_(**{"from": 5, "to": 6}).floor().unique().tolist() == [5]
    assert [part.shape for part in paddle.tensor_split(x, indices=[1], dim=1)] == [[2, 1], [2, 2]]
    assert paddle.dot(input=x[0], tensor=x[0]).item() == 33
    assert paddle.gather(input=x, dim=0, index=index).tolist() == [[1, 2, 4]]
    assert x.scatter(dim=0, index=index, value=9.0).tolist() == [[9, 4, 9], [3, 9, 5]]
    assert x.expand_as(other=x).tolist() == paddle.round(input=x).tolist() == x.tolist()
    assert paddle.roll(input=x, shifts=1, dims=1).tolist() == [[4, 1, 4], [5, 3, 2]]
    assert nn.AdaptiveAvgPool2D(1)(input=x[None, None]).item() == pytest.approx(19 / 6)
    assert nn.HuberLoss()(input=x, target=x).item() == 0
    with pytest.raises(ValueError, match="both include_sublayers and its alias"):
        net.parameters(recurse=True, include_sublayers=True)


@pytest.mark.parametrize(
    "call, right",
    [
        (lambda x: compat.max(x), 5),
        (lambda x: compat.max(x, dim=1, keepdim=True), [[[4], [5]], [[1], [2]]]),
        (lambda x: compat.min(x, 0).indices, [0, 1, 0]),
        (lambda x: compat.min(x, other=x * 0 + 2), [[1, 2, 2], [2, 2, 2]]),
        (lambda x: compat.sort(x), [[[1, 4, 4], [2, 3, 5]], [[0, 1, 2], [1, 0, 2]]]),
        (lambda x: compat.median(x), 3),
        (lambda x: compat.median(x, 0), [[1, 2, 4], [0, 1, 0]]),
        (lambda x: compat.nanmedian(x, 1).values, [4, 3]),
        (lambda x: compat.slogdet(x[:, :2]), [-1, np.log(10)]),
        (lambda x: compat.unique(x, return_counts=True), [[1, 2, 3, 4, 5], [1, 1, 1, 2, 1]]),
        (lambda x: [compat.equal(x, x.astype("int32")), compat.equal(x, x[0])], [True, False]),
        (lambda x: paddle.functional.split(x, 2, 1)[1], [[4], [5]]),
        (lambda x: compat.nn.functional.pad(x, [1, 0], "reflect"), [[4, 1, 4, 4], [2, 3, 2, 5]]),
        (lambda x: compat.nn.functional.pad(x, [1, 0, 0, 0])[0], [0, 1, 4, 4]),
        (lambda x: compat.nn.Softmax()(x[None]), np.ones((1, 2, 3))),
        (lambda x: compat.nn.Unfold(2)(x[None]), [[1, 4], [4, 4], [3, 2], [2, 5]]),
        (lambda x: compat.nn.AvgPool1d(2, padding=1)(x), [[0.5, 4], [1.5, 3.5]]),
        (lambda x: compat.nn.AvgPool2d(2, divisor_override=1)(x[None]), [[[10]]]),
        (lambda x: compat.nn.AvgPool3d([1, 2, 3])(x[None, None]), [[[[19 / 6]]]]),
        (lambda x: paddle.special.expm1(x[0, 0]), np.e - 1),
        (lambda x: paddle.hann_window(4), [0, 0.5, 1, 0.5]),
        (lambda x: paddle.hann_window(1), [1]),
        (lambda x: paddle.hamming_window(4, False, 0.6, 0.4), [0.2, 0.8, 0.8, 0.2]),
        (lambda x: paddle.kaiser_window(4), [0.0001, 0.2157, 1, 0.2157]),
        (lambda x: paddle.bartlett_window(4), [0, 0.5, 1, 0.5]),
        (lambda x: paddle.blackman_window(4), [0, 0.34, 1, 0.34]),
    ],
)
def test_values(call, right):
    np.testing.assert_allclose(np.array(call(matrix())), right, atol=1e-4)


def test_out_gradients_and_refusals():
    x, out = matrix(), (paddle.empty([2]), paddle.empty([2], "int64"))
    compat.max(x, 1, out=out)
    assert [each.tolist() for each in out] == [[4, 5], [1, 2]]
    x.stop_gradient = False
    assert paddle.grad(compat.max(x, 1).values, x)[0].tolist() == [[0, 1, 0], [0, 0, 1]]
    for call in (lambda: compat.max(x, axis=1), lambda: compat.max(x, keepdim=True), lambda: compat.split(x, [1, -1])):
        with pytest.raises((TypeError, ValueError)):
            call()


def attention(query, key, value, hidden):
    scores = np.where(hidden, -np.inf, query @ key.swapaxes(-1, -2) / np.sqrt(query.shape[-1]))
    weights = np.exp(scores) / np.exp(scores).sum(-1, keepdims=True)
    return weights @ value, weights


@pytest.mark.parametrize("width, batch_first", [(4, False), (3, True)])
def test_attention(width, batch_first):
    rng = np.random.default_rng(0)
    layer = compat.nn.MultiheadAttention(4, 2, 0, False, True, True, width, width, batch_first)
    state = {key: value.numpy() for key, value in layer.state_dict().items()}
    query, memory = rng.normal(size=(2, 3, 4)).astype("f4"), rng.normal(size=(2, 5, width)).astype("f4")
    padding, mask = rng.random((2, 5)) < 0.3, rng.random((3, 5)) < 0.3
    weights = np.split(state["in_proj_weight"], 3) if width == 4 else [state[f"{x}_proj_weight"] for x in "qkv"]
    q, k, v = (x @ weight.T for x, weight in zip((query, memory, memory), weights))
    k, v = (np.hstack([x, state[f"bias_{n}"].repeat(2, 0), np.zeros((2, 1, 4), "f4")]) for x, n in zip((k, v), "kv"))
    heads = [x.reshape(2, -1, 2, 2).swapaxes(1, 2) for x in (q, k, v)]
    hidden = np.pad(mask | padding[:, None, None], [(0, 0)] * 3 + [(0, 2)])
    mixed, shares = attention(*heads, hidden)
    given = [paddle.to_tensor(x if batch_first else x.swapaxes(0, 1)) for x in (query, memory, memory)]
    out, found = layer(*given, paddle.to_tensor(padding), attn_mask=paddle.to_tensor(mask))
    right = mixed.swapaxes(1, 2).reshape(2, 3, 4) @ state["out_proj.weight"].T
    np.testing.assert_allclose(out.numpy(), right if batch_first else right.swapaxes(0, 1), atol=1e-5)
    np.testing.assert_allclose(found.numpy(), shares.mean(1), atol=1e-5)
    plain = compat.nn.functional.scaled_dot_product_attention(*map(paddle.to_tensor, [*heads, ~hidden]))
    np.testing.assert_allclose(plain.numpy(), mixed, atol=1e-5)


def test_devices_and_seeds():
    assert paddle.cuda.is_available() == bool(paddle.device.cuda.device_count())
    assert not paddle.cuda.is_initialized() or paddle.cuda.is_available()
    paddle.set_default_device("cpu"), paddle.cuda.set_device("cpu"), paddle.cuda.ipc_collect()
    with paddle.cuda.device("cpu"), paddle.cuda.amp.autocast(enabled=False):
        assert (paddle.get_default_device().type, paddle.cuda.current_device()) == ("cpu", 0)
    assert (paddle.get_device_module(), paddle.get_device_module("cuda")) == (paddle.device, paddle.cuda)
    assert compat.seed() == paddle.random.initial_seed()
    paddle.cuda.manual_seed_all(5)
    assert paddle.random.initial_seed() == 5
    assert os.path.isfile(f"{paddle.sysconfig.get_include()}/paddle/extension.h")
    assert os.path.isdir(paddle.sysconfig.get_lib())


def imports_in(module):
    names = {"__name__": module}
    exec("import torch\nimport torch.nn.functional as F\nfrom torch.nn import Linear, ReLU", names)
    return names["torch"].sort, names["torch"].ones, names["F"].pad, names["Linear"], names["ReLU"]


def test_import_torch_gives_paddle(monkeypatch):
    def without_torch(name, *args, plain=builtins.__import__):
        if name == "torch":
            raise ImportError("the real one")
        return plain(name, *args)

    monkeypatch.setattr(builtins, "__import__", without_torch)
    ours = (compat.sort, paddle.ones, compat.nn.functional.pad, compat.nn.Linear, nn.ReLU)
    with paddle.use_compat_guard(scope="ported"):
        assert imports_in("ported.model") == ours
        with pytest.raises(ImportError, match="the real one"):
            imports_in("ported_not")
    paddle.enable_compat(blocked_modules="blocked")
    assert imports_in("any") == ours
    with pytest.raises(ImportError, match="the real one"):
        imports_in("blocked.inner")
    paddle.disable_compat()
    assert builtins.__import__ is without_torch


def test_hub(tmp_path, monkeypatch):
    monkeypatch.setattr(paddle.hub, "HUB_DIR", str(tmp_path))
    (folder := tmp_path / "me_nets_main").mkdir()
    (folder / "hubconf.py").write_text("import paddle\ndef net(n=1):\n    'Small.'\n    return paddle.nn.Linear(n, 1)")
    assert paddle.hub.list(folder, "local") == paddle.hub.list("me/nets") == ["net"]
    assert paddle.hub.help("me/nets:main", "net") == "Small."
    assert paddle.hub.load("me/nets", "net", n=3).weight.shape == [3, 1]
    with pytest.raises(FileNotFoundError, match="me_nets_master"):
        paddle.hub.list("me/nets", "gitee")
    with pytest.raises(RuntimeError, match="no model 'other'; it has net"):
        paddle.hub.load("me/nets", "other")
    paddle.save({"w": matrix()}, saved := tmp_path / "w-0.pdparams")
    load = functools.partial(paddle.hub.load_state_dict_from_url, model_dir=tmp_path, check_hash=True)
    name = f"w-{hashlib.sha256(saved.read_bytes()).hexdigest()[:8]}.pdparams"
    saved.rename(tmp_path / name)
    assert load(f"http://127.0.0.1/{name}")["w"].tolist() == matrix().tolist()
    (tmp_path / name).write_bytes(b"other")
    with pytest.raises(RuntimeError, match="SHA-256"):
        load(f"http://127.0.0.1/{name}")
