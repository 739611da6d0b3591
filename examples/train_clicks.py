"""Trains a click model from slot files, exports it, and scores new samples with the predictor.

python examples/train_clicks.py [FOLDER]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

import paddle
from paddle import inference, nn, static

IDS, WIDTH = 1000, 8
rng = np.random.default_rng(0)
APPEAL = rng.normal(size=IDS)  # of each id, which the model must find out


def draw(count):
    """Users, items, the tags of each sample, and whether it was clicked."""
    users, items = rng.integers(0, IDS, (2, count))
    tags = [rng.integers(0, IDS, rng.integers(1, 4)) for _ in range(count)]
    scores = APPEAL[users] + APPEAL[items] + [APPEAL[each].mean() for each in tags]
    return users, items, tags, (scores + rng.normal(0, 0.5, count) > 0).astype("int64")


def write_part(path, count):
    """On each line, every slot has a count and that many numbers."""
    with open(path, "w", encoding="utf-8") as file:
        for user, item, tags, click in zip(*draw(count)):
            print(1, user, 1, item, len(tags), *tags, 1, click, file=file)


def train(folder):
    user, item = (static.data(name, [None], "int64") for name in ("user", "item"))
    tags, click = static.data("tags", [None], "int64", lod_level=1), static.data("click", [None, 1], "int64")
    table = nn.Embedding(IDS, WIDTH, sparse=True)
    features = paddle.concat([table(user), table(item), static.nn.sequence_pool(table(tags), "average")], 1)
    logits = nn.Sequential(nn.Linear(3 * WIDTH, 32), nn.ReLU(), nn.Linear(32, 1))(features)
    chance = nn.functional.sigmoid(logits)
    _, recent_auc, _ = static.auc(chance, click, slide_steps=20)
    loss = nn.functional.binary_cross_entropy_with_logits(logits, click.astype("float32"))
    paddle.optimizer.Adam(0.02, lazy_mode=True).minimize(loss)

    dataset = paddle.distributed.InMemoryDataset()
    dataset.init(batch_size=100, thread_num=2, use_var=[user, item, tags, click])
    dataset.set_filelist(sorted(folder.glob("part-*")))
    dataset.load_into_memory()
    executor = static.Executor()
    executor.run(static.default_startup_program())
    for _ in range(2):
        dataset.local_shuffle()
        executor.train_from_dataset(dataset=dataset, fetch_list=[recent_auc], fetch_info=["AUC"], print_period=50)
    lengths = static.default_main_program().global_block().var("tags.lengths")
    static.save_inference_model(folder / "clicks", [user, item, tags, lengths], [chance], executor)


def serve(folder):
    """The share of new samples that the exported model gets right."""
    predictor = inference.create_predictor(inference.Config(f"{folder}/clicks.json", f"{folder}/clicks.pdiparams"))
    users, items, tags, clicks = draw(500)
    lengths = np.array([len(each) for each in tags], "int64")
    for name, array in {"user": users, "item": items, "tags": np.concatenate(tags), "tags.lengths": lengths}.items():
        predictor.get_input_handle(name).copy_from_cpu(array)
    predictor.run()
    chances = predictor.get_output_handle(predictor.get_output_names()[0]).copy_to_cpu()
    return np.mean((chances[:, 0] > 0.5) == clicks)


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for part in range(2):
        write_part(folder / f"part-{part}", 5000)
    paddle.enable_static()
    train(folder)
    paddle.disable_static()
    print(f"accuracy on new samples: {(accuracy := serve(folder)):.2f}")
    return accuracy


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if len(sys.argv) > 1 else scratch))
