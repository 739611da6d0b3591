"""The example's own steps, around stand-ins for the trained models."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from formats import recorded_exports as recorded
from PIL import Image

example = SimpleNamespace(**runpy.run_path(Path(__file__).parents[2] / "examples" / "read_text.py"))


def test_lines_come_in_reading_order():
    mask = np.zeros((10, 12), bool)
    mask[6:8, 1:11] = mask[1:3, 7:10] = mask[2:4, 1:4] = True
    assert list(example.blobs(mask)) == [(1, 2, 4, 4), (7, 1, 10, 3), (1, 6, 11, 8)]


def test_a_line_is_cut_out_with_a_margin():
    def detect(image):
        found = np.zeros((1, image.height, image.width))
        found[0, 10:20, 20:60] = 1
        return found

    (line,) = example.find_lines(Image.new("RGB", (96, 32)), detect)
    assert line.size == (54, 24)


def test_repeats_and_blanks_are_dropped():
    scores, image = np.eye(4)[[1, 1, 0, 1, 3, 2, 2]], Image.new("RGB", (9, 3))
    assert example.read_line(image, lambda _: scores, ["a", "b"]) == "aa b"
    with pytest.raises(ValueError, match="alphabet has 5"):
        example.read_line(image, lambda _: scores, list("abcde"))


def test_a_model_gets_a_blue_first_image(tmp_path):
    recorded.write("resize_nearest/v2", tmp_path, "inference")
    resized = example.open_model(tmp_path)(Image.new("RGB", (6, 4), (255, 0, 0)))
    assert resized[:, 0, 0].tolist() == [-1, -1, 1]
