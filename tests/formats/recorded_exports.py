"""The tiny exports that `recording/record_exports.py` made with PaddlePaddle."""

import functools
import io
import tarfile
from pathlib import Path

import numpy as np


@functools.cache
def _files():
    with tarfile.open(Path(__file__).with_name("exports.tar.xz")) as archive:
        return {member.name: archive.extractfile(member).read() for member in archive}


def names():
    """Each is `CASE/v2`, a `.pdmodel`, or `CASE/v3`, a `.json`."""
    return sorted(name.removesuffix("/io.npz") for name in _files() if name.endswith("/io.npz"))


def suffix(name):
    return ".pdmodel" if name.endswith("v2") else ".json"


def contents(name):
    """The program and the weights."""
    return _files()[f"{name}/model{suffix(name)}"], _files().get(f"{name}/model.pdiparams", b"")


def write(name, folder, stem="model"):
    """Put the two files into `folder`, and return their paths."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = folder / (stem + suffix(name)), folder / (stem + ".pdiparams")
    for path, data in zip(paths, contents(name)):
        path.write_bytes(data)
    return paths


def samples(name):
    """For each of two shapes: the inputs by name, and the outputs in order."""
    with np.load(io.BytesIO(_files()[f"{name}/io.npz"])) as arrays:
        return [
            (
                {key[5:]: arrays[key] for key in arrays.files if key.startswith(f"{k}.in.")},
                [arrays[key] for key in arrays.files if key.startswith(f"{k}.out.")],
            )
            for k in (0, 1)
        ]


def open_from_memory(program, weights):
    from paddle import inference

    config = inference.Config()
    config.set_model_buffer(program, len(program), weights, len(weights))
    return inference.create_predictor(config)


def predict(predictor, inputs):
    for name, array in inputs.items():
        predictor.get_input_handle(name).copy_from_cpu(array)
    predictor.run()
    return [predictor.get_output_handle(name).copy_to_cpu() for name in predictor.get_output_names()]


def assert_same(got, want):
    assert [(array.shape, array.dtype) for array in got] == [(array.shape, array.dtype) for array in want]
    for at, (mine, theirs) in enumerate(zip(got, want)):
        if theirs.dtype.kind in "fc":
            np.testing.assert_allclose(mine, theirs, rtol=1e-4, atol=2e-5, err_msg=f"output {at}")
        else:
            np.testing.assert_array_equal(mine, theirs, f"output {at}")
