"""Image files as cameras, scanners and desktops leave them."""

import numpy as np
import pytest
from PIL import Image

import paddle
from paddle.vision import datasets, image


@pytest.mark.parametrize("backend", ["pil", "cv2"])
@pytest.mark.parametrize(("name", "dtype"), [("a.png", "<u2"), ("a.tif", "<u2"), ("a.tif", ">u2"), ("a.pgm", "i4")])
def test_16_bit_images_keep_their_high_byte(name, dtype, backend, tmp_path, monkeypatch):
    monkeypatch.setattr(image, "_backend", backend)
    Image.fromarray(np.array([[255, 1000, 20000, 65535]], dtype)).save(tmp_path / name)
    assert np.asarray(datasets.ImageFolder(tmp_path)[0][0]).tolist() == [[[level] * 3 for level in (0, 3, 78, 255)]]


@pytest.mark.parametrize("pixels", [np.float32([[0, 0.5]]), np.float32([[0, 300]]), np.int32([[-5, 9]])])
def test_images_without_a_scale_ask_for_a_loader(pixels, tmp_path):
    Image.fromarray(pixels).save(tmp_path / "a.tif")
    with pytest.raises(ValueError, match=r"a\.tif.*loader"):
        datasets.ImageFolder(tmp_path)[0]


@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
def test_the_cv2_backend_turns_a_photograph_upright(name, tmp_path, monkeypatch):
    exif = Image.Exif()
    exif[0x0112] = 6  # to be turned a quarter clockwise
    Image.fromarray(np.arange(0, 240, 30, dtype="uint8").reshape(2, 4)).save(tmp_path / name, exif=exif)
    stored = np.asarray(datasets.ImageFolder(tmp_path)[0][0])
    monkeypatch.setattr(image, "_backend", "cv2")
    assert stored.shape == (2, 4, 3)
    np.testing.assert_array_equal(datasets.ImageFolder(tmp_path)[0][0], np.rot90(stored, -1))


def test_side_files_are_neither_samples_nor_classes(tmp_path):
    names = "cat/a.jpg cat/._a.jpg cat/.DS_Store cat/.ipynb_checkpoints/a.jpg __MACOSX/cat/b.jpg dog/.b.jpg"
    for name in names.split():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    found = datasets.DatasetFolder(tmp_path)
    assert (found.classes, found.targets) == (["cat", "dog"], [0, 1])
    assert len(datasets.ImageFolder(tmp_path, is_valid_file=lambda path: True)) == 2


@pytest.mark.parametrize("workers", [0, 1])
def test_a_loader_does_not_take_16_bit_pixels_for_bfloat16(workers):
    with pytest.raises(TypeError, match=r"uint16.*astype"):
        next(iter(paddle.io.DataLoader([np.uint16([1000])], num_workers=workers)))
    (batch,) = paddle.io.DataLoader([paddle.to_tensor([1.5], "bfloat16")], num_workers=workers)
    assert batch.astype("float32").tolist() == [[1.5]]


def test_a_16_bit_image_is_not_clipped_to_grey():
    grey = paddle.vision.transforms.to_grayscale(Image.fromarray(np.uint16([[1000, 20000]])))
    assert np.asarray(grey).tolist() == [[3, 78]]
