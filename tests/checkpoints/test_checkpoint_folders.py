"""`distributed.save_state_dict` and `load_state_dict`, and the rules that convert what they read."""

from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

import paddle
import paddle.distributed as dist
from paddle.distributed.flex_checkpoint.dcp.metadata import LocalTensorIndex, LocalTensorMetadata, Metadata

STORED = {
    **{"q": np.arange(8)[:, None], "k": 10 + np.arange(4)[:, None], "v": 20 + np.arange(4)[:, None]},
    **{"o": np.arange(16)[None], "cube": np.arange(6).reshape(1, 2, 3)},
    **{f"l.{layer}.e.{expert}": np.array([100 * layer + expert]) for layer in (0, 1) for expert in (0, 2, 10)},
}
HEADS = "num_heads=4, num_key_value_groups = 2"
INTERLEAVED = [0, 1, 2, 3, 10, 11, 20, 21, 4, 5, 6, 7, 12, 13, 22, 23]


@pytest.fixture
def folder(tmp_path):
    for part in (0, 1):
        shard = {key: np.float16(value) for key, value in list(STORED.items())[part::2]}
        save_file(shard, tmp_path / f"模型-{part}.safetensors")
    return tmp_path


def load(folder, targets, rules):
    shards = dist.build_sharded_state_dict(targets)
    dist.load_state_dict(shards, folder, aoa_config={"aoa_statements": rules}, safetensors=True)


# The orders of the fused forms are PaddlePaddle 3.3.1's.
@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ([f"q^T, k^T, v^T -> z, fused_qkv, {HEADS}"], {"z": [INTERLEAVED]}),
        ([f"q, k, v -> z, fused_qkv, {HEADS}, axis=0", "z^T -> z"], {"z": [INTERLEAVED]}),
        ([f"o -> a,b,c, fused_qkv, {HEADS}"], {"a": [[0, 1, 2, 3, 8, 9, 10, 11]], "c": [[6, 7, 14, 15]]}),
        ([f"o -> a,b,c, fused_qkv_old, {HEADS}"], {"b": [[8, 9, 10, 11]]}),
        (["k^T, v^T -> z, fused_ffn"], {"z": [[10, 11, 12, 13, 20, 21, 22, 23]]}),
        (["k, v -> z, axis=1"], {"z": [[10, 20], [11, 21], [12, 22], [13, 23]]}),
        (["k -> a, b, axis=0"], {"a": [[10], [11]], "b": [[12], [13]], "k": [[10], [11], [12], [13]]}),
        (["cube -> z, permute='[0,2,1]'"], {"z": [[[0, 3], [1, 4], [2, 5]]]}),
        (["l.$LAYER_ID.e.$EXPERT_ID -> z.$EXPERT_ID.$LAYER_ID", "x.$LAYER_ID -> y"], {"z.10.1": [110], "z.2.0": [2]}),
        (["l.$LAYER_ID.e.* -> z.$LAYER_ID, axis=0"], {"z.1": [100, 102, 110]}),
        (["l.1.e.2 -> z, dtype='bool'"], {"z": [1]}),
        (["_ -> z", "k -> _"], {"z": [-1], "k": [[-1]] * 4}),
    ],
)
def test_rules(folder, rules, expected):
    targets = {key: paddle.full(np.shape(value), -1.0) for key, value in expected.items()}
    load(folder, targets, rules)
    assert {key: target.tolist() for key, target in targets.items()} == expected


@pytest.mark.parametrize(
    ("rule", "error", "words"),
    [
        ("nothing -> z", ValueError, "nothing is neither in the checkpoint"),
        ("k, v -> z", ValueError, "need an axis"),
        ("k, o -> z, axis=0", ValueError, "can't be joined"),
        ("k -> a, b, z, axis=0", ValueError, "no multiple of 3"),
        ("k -> z^T", ValueError, "plain names"),
        ("k z", ValueError, "one arrow"),
        ("k -> z, scale=2", ValueError, "option scale"),
        (f"o -> z, fused_qkv, {HEADS}", ValueError, "needs q, k and v"),
        ("q -> z", ValueError, r"z has the shape \[4, 1\]"),
        ("k -> y", KeyError, "no tensor for z"),
    ],
)
def test_a_bad_rule_changes_nothing(folder, rule, error, words):
    targets = {"v": paddle.zeros([4, 1]), "z": paddle.zeros([4, 1])}
    with pytest.raises(error, match=words):
        load(folder, targets, [rule])
    assert not targets["v"].any()


def test_a_cut_file_is_named(folder):
    (folder / "cut.safetensors").write_bytes((folder / "模型-0.safetensors").read_bytes()[:-1])
    with pytest.raises(ValueError, match=r"cut\.safetensors"):
        load(folder, {}, [])


def test_full_gives_what_no_rule_has_read():
    layer = paddle.nn.Sequential(("a", paddle.nn.Linear(2, 4)), ("b", paddle.nn.Linear(1, 1)))
    found = dict(layer.full({"aoa_statements": ["a.weight^T -> t", "t -> p, q, axis=0", "a.bias -> _"]}))
    assert list(found) == ["b.bias", "b.weight", "p", "q"]
    np.testing.assert_array_equal(found["q"].numpy(), layer.a.weight.numpy().T[2:])


def test_paddles_folder_opens():
    state = {"layer": {"weight": paddle.zeros([2, 3])}, "half": paddle.zeros([2, 3], "bfloat16")}
    dist.load_state_dict(state, Path(__file__).parent / "files/paddle-3.3-folder")
    assert state["layer"]["weight"].tolist() == state["half"].tolist() == [[0, 1, 2], [3, 4, 5]]


def test_shards_of_a_parallel_job_are_joined(tmp_path):
    whole = np.arange(12, dtype="float32").reshape(2, 6)
    shards = [((0, 0), None, whole[:, :3]), ((0, 3), (0, 4), whole[:, 3:].flat[:4]), ((0, 3), (4, 6), whole[1, 4:])]
    metadata = Metadata({"w": []}, {}, {})
    for rank, (offset, run, values) in enumerate(shards):
        if rank == 2:
            with pytest.raises(ValueError, match="leave a part of w out"):
                dist.load_merged_state_dict(tmp_path)
        paddle.save({"w": paddle.to_tensor(values)}, tmp_path / f"{rank}_0.distcp")
        metadata.state_dict_metadata["w"].append(LocalTensorMetadata(offset, (2, 3), "float32", (2, 6), bool(run), run))
        metadata.storage_metadata[LocalTensorIndex("w", offset, bool(run), run)] = f"{rank}_0.distcp"
        paddle.save(metadata, tmp_path / "0.metadata")
    assert dist.load_merged_state_dict(tmp_path)["w"].tolist() == whole.tolist()


@pytest.mark.parametrize("safetensors", [False, True])
def test_training_resumes_from_a_folder(tmp_path, safetensors):
    def step(layer, optimizer):
        layer(paddle.ones([1, 2], "bfloat16")).square().sum().backward()
        optimizer.step()
        optimizer.clear_grad()
        return layer.sharded_state_dict() | optimizer.sharded_state_dict(layer.sharded_state_dict())

    layers = [paddle.nn.Linear(2, 3).bfloat16() for _ in range(2)]
    jobs = [
        (layer, paddle.optimizer.AdamW(0.1, parameters=layer.parameters(), multi_precision=True)) for layer in layers
    ]
    dist.save_state_dict(step(*jobs[0]), tmp_path / "new", safetensors=safetensors)
    dist.save_state_dict(step(*jobs[0]), tmp_path / "new", unique_id=1, safetensors=safetensors)
    dist.load_state_dict(step(*jobs[1]), tmp_path / "new")
    first, second = ({key: shard.local_tensor.tolist() for key, shard in step(*job).items()} for job in jobs)
    assert first == second
    assert {"weight", "weight.w_0", "bias.moment1_0", "bias.beta2_pow_acc_0"} <= first.keys()


@pytest.mark.parametrize(("offset", "words"), [(0, "leave a part of w out"), (3, r"not the part \[2\] at \[3\]")])
def test_shards_must_make_up_their_tensor(tmp_path, offset, words):
    with pytest.raises(ValueError, match=words):
        dist.save_state_dict({"w": dist.ShardedWeight("w", paddle.ones([2]), (2,), (4,), (offset,))}, tmp_path)
    assert not list(tmp_path.iterdir())


def test_any_part_of_a_tensor_loads(tmp_path):
    whole = np.arange(24, dtype="float32").reshape(4, 6)
    dist.save_state_dict({"w": paddle.to_tensor(whole), "n": paddle.to_tensor(3), "e": paddle.ones([0])}, tmp_path)
    box = dist.ShardedWeight("w", paddle.zeros([2, 3]), (2, 3), (4, 6), (1, 2))
    run = dist.ShardedWeight("w", paddle.zeros([3]), (2, 3), (4, 6), (1, 2), True, slice(2, 5))
    for shard in (box, run):
        dist.load_state_dict({"w": shard, "n": (number := paddle.to_tensor(0)), "e": paddle.ones([0])}, tmp_path)
    assert (box.local_tensor.tolist(), run.local_tensor.tolist()) == (whole[1:3, 2:5].tolist(), [10, 14, 15])
    assert number.item() == 3
