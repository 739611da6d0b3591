"""Trains a small convolutional network to read digits, saves it, loads it again and tests it.

This is a plain Paddle script. By default it uses the 1,797 handwritten digits that come with scikit-learn.
`--data FOLDER` takes the four IDX files of MNIST or Fashion-MNIST, such as /usr/share/datasets/fashion-mnist.
"""

import argparse
import gzip
import multiprocessing
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from tqdm import tqdm

import paddle
from paddle import nn


def read_idx(folder, name):
    """One array of bytes, from a file that may be compressed."""
    found = [path for path in (folder / name, folder / f"{name}.gz") if path.is_file()]
    if not found:
        sys.exit(f"{folder} has neither {name} nor {name}.gz")
    content = gzip.decompress(found[0].read_bytes()) if found[0].suffix == ".gz" else found[0].read_bytes()
    if content[:3] != b"\0\0\x08":
        sys.exit(f"{found[0]} is not an IDX file of bytes")
    rank = content[3]
    return np.frombuffer(content, np.uint8, offset=4 + 4 * rank).reshape(np.frombuffer(content, ">u4", rank, 4))


def load_data(folder):
    """The training and the test set, each as images in [0, 1] and labels."""
    if folder is None:
        from sklearn.datasets import load_digits

        digits = load_digits()
        tested = np.arange(len(digits.target)) % 5 == 0
        parts = [(digits.images[rows] / 16, digits.target[rows]) for rows in (~tested, tested)]
    else:
        parts = [
            (
                read_idx(folder, f"{part}-images-idx3-ubyte") / np.float32(255),
                read_idx(folder, f"{part}-labels-idx1-ubyte"),
            )
            for part in ("train", "t10k")
        ]
    return [(images[:, None].astype("float32"), labels.astype("int64")) for images, labels in parts]


def build_network(height, width):
    def stage(inputs, outputs):
        convolution = nn.Conv2D(inputs, outputs, 3, padding=1, bias_attr=False)
        return convolution, nn.BatchNorm2D(outputs), nn.ReLU(), nn.MaxPool2D(2)

    features = 64 * (height // 4) * (width // 4)
    return nn.Sequential(
        *stage(1, 32), *stage(32, 64), nn.Flatten(), nn.Linear(features, 128), nn.ReLU(), nn.Linear(128, 10)
    )


class Batches(paddle.io.Dataset):
    """The batches of all epochs, each epoch in a new order."""

    def __init__(self, images, labels, epochs, batch_size):
        shuffler, used = np.random.default_rng(0), len(images) // batch_size * batch_size
        self.images, self.labels = images, labels
        self.rows = np.reshape([shuffler.permutation(len(images))[:used] for _ in range(epochs)], (-1, batch_size))

    def __len__(self):
        return len(self.rows)

    def __getitem__(self, step):
        return self.images[self.rows[step]], self.labels[self.rows[step]]


def train(network, images, labels, epochs, batch_size, workers=0):
    """Yields the loss of each step."""
    loader = paddle.io.DataLoader(Batches(images, labels, epochs, batch_size), batch_size=None, num_workers=workers)
    schedule = paddle.optimizer.lr.CosineAnnealingDecay(1e-3, len(loader))
    optimizer = paddle.optimizer.AdamW(schedule, parameters=network.parameters())
    model = paddle.jit.to_static(network)
    for inputs, targets in loader:
        loss = nn.functional.cross_entropy(model(inputs), targets)
        loss.backward()
        optimizer.step()
        optimizer.clear_grad()
        schedule.step()
        yield float(loss)


@paddle.no_grad()
def accuracy(network, images, labels):
    network.eval()
    scores = [network(paddle.to_tensor(images[start : start + 500])).numpy() for start in range(0, len(images), 500)]
    return (np.concatenate(scores).argmax(1) == labels).mean()


def engine():
    if "oarlock" not in sys.modules:
        return f"PaddlePaddle {paddle.__version__}"
    instruction_set, threads = sys.modules["oarlock"].instruction_set(), paddle.base.core.get_num_threads()
    return f"Oarlock, instruction set {instruction_set}, {threads} threads"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, help="a folder of IDX files")
    parser.add_argument("--epochs", type=int, help="by default 20 for the digits, and 2 with --data")
    parser.add_argument("--batch-size", type=int, default=64)
    parser.add_argument("--workers", type=int, default=0, help="processes that make the batches")
    parser.add_argument("--save", type=Path, help="where to keep the weights")
    options = parser.parse_args()
    (images, labels), test_set = load_data(options.data)
    epochs = (2 if options.data else 20) if options.epochs is None else options.epochs
    if epochs < 1 or not 1 <= options.batch_size <= len(images):
        parser.error(f"there must be an epoch, and a batch of 1 to {len(images)} images")

    paddle.seed(0)
    network = build_network(*images.shape[2:])
    steps, moments = epochs * (len(images) // options.batch_size), [time.perf_counter()]
    losses = train(network, images, labels, epochs, options.batch_size, options.workers)
    with tqdm(losses, total=steps, unit="step") as progress:
        for loss in progress:
            progress.set_postfix_str(f"loss {loss:.4f}", refresh=False)
            moments.append(time.perf_counter())

    with tempfile.TemporaryDirectory() as folder:
        path = str(options.save or Path(folder) / "digits.pdparams")
        paddle.save(network.state_dict(), path)
        reloaded = build_network(*images.shape[2:])
        reloaded.set_state_dict(paddle.load(path))

    warm = min(3, steps - 1)  # the first steps compile
    speed = (steps - warm) * options.batch_size / (moments[-1] - moments[warm])
    print(f"test accuracy: {accuracy(reloaded, *test_set):.2%}")
    print(f"training speed: {speed:,.0f} images per second, after {moments[warm] - moments[0]:.1f} s of warming up")
    print(f"engine: {engine()}")


if __name__ == "__main__":
    multiprocessing.freeze_support()  # for workers, if PyInstaller has made this an application
    main()
