"""Threads that share one predictor."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import paddle
from paddle import inference
from paddle.static import InputSpec


def doubled(x):
    return x * 2


class Shared:
    def __init__(self, folder):
        paddle.jit.save(doubled, folder / "model", [InputSpec([None])])
        self.predictor = inference.create_predictor(inference.Config(str(folder), "model"))
        self.run = self.predictor.run

    def set(self, value):
        self.predictor.get_input_handle("x").copy_from_cpu(np.full(5000, value, "float32"))

    def read(self):
        (value,) = set(self.predictor.get_output_handle("fetch_name_0").copy_to_cpu().tolist())
        return value


@pytest.fixture
def shared(tmp_path):
    return Shared(tmp_path)


@pytest.fixture
def other():
    """Calls a function in one other thread."""
    with ThreadPoolExecutor(1) as pool:
        yield lambda function, *args: pool.submit(function, *args).result()


def test_interleaved_threads_get_their_own_results(shared, other):
    for value in (1, 2):
        shared.set(value), other(shared.set, 10 * value)
        shared.run(), other(shared.run)
        assert (shared.read(), other(shared.read), shared.read()) == (2 * value, 20 * value, 2 * value)


def test_a_run_can_be_handed_to_another_thread(shared, other):
    shared.set(5), shared.run()
    for value in (1, 2, 3):
        shared.set(value), other(shared.run)
        assert shared.read() == 2 * value


def test_what_could_be_either_threads_is_an_error(shared, other):
    shared.set(1), shared.run()
    other(shared.set, 2), other(shared.run)
    for step in (shared.read, shared.run):
        with pytest.raises(RuntimeError, match="clone"):
            step()


def test_runs_on_lists_in_parallel(shared):
    def work(value):
        return shared.run([np.full(5000 + value % 3, value, "float32")])[0].numpy().max()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(300))) == list(range(0, 600, 2))
