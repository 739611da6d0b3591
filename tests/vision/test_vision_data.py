import gzip
import io
import os
import pickle
import random
import struct
import tarfile

import numpy as np
import pytest
from PIL import Image

import paddle
from paddle.vision import datasets
from paddle.vision import transforms as T

PIXELS = np.random.default_rng(0).integers(0, 256, (3, 32, 32, 3), dtype="uint8")


def idx(array):
    return bytes([0, 0, 8, array.ndim]) + struct.pack(f">{array.ndim}I", *array.shape) + array.tobytes()


def archive(path, members):
    with tarfile.open(path, "w:gz") as tar:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            tar.addfile(info, io.BytesIO(content))
    return path


def png(array):
    buffer = io.BytesIO()
    Image.fromarray(array).save(buffer, "png")
    return buffer.getvalue()


def test_mnist_reads_compressed_and_plain_files_and_names_a_cut_one(tmp_path):
    images, labels = tmp_path / "图.gz", tmp_path / "labels"
    images.write_bytes(gzip.compress(idx(PIXELS[..., 0])))
    labels.write_bytes(idx(np.array([7, 1, 4], "uint8")))
    data = datasets.MNIST(images, labels, transform=T.ToTensor())
    x, y = next(iter(paddle.io.DataLoader(data, batch_size=3)))
    np.testing.assert_allclose(x.numpy()[:, 0] * 255, PIXELS[..., 0], rtol=1e-6)
    assert y.tolist() == [[7], [1], [4]]
    assert datasets.FashionMNIST(images, labels, backend="cv2")[0][0].dtype == "float32"
    images.write_bytes(images.read_bytes()[:-30])
    with pytest.raises(ValueError, match="图"):
        datasets.MNIST(images, labels)
    with pytest.raises(AssertionError, match="image_path"):
        datasets.MNIST(download=False)


class Trap:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


def test_cifar_reads_batches_and_runs_no_code(tmp_path):
    batch = {b"data": PIXELS.transpose(0, 3, 1, 2).reshape(3, -1), b"labels": [5, 6, 7], b"fine_labels": [1, 2, 3]}
    members = dict.fromkeys(["c/data_batch_1", "c/data_batch_2", "c/train"], pickle.dumps(batch, 2))
    path = archive(tmp_path / "c.tar.gz", members | {"c/test_batch": pickle.dumps(Trap(tmp_path / "ran"), 2)})
    data = datasets.Cifar10(path)
    assert (len(data), int(data[4][1]), int(datasets.Cifar100(path)[2][1])) == (6, 6, 3)
    np.testing.assert_array_equal(data[4][0], PIXELS[1])
    with pytest.raises(Exception, match="mkdir"):
        datasets.Cifar10(path, "test")
    assert not (tmp_path / "ran").exists()


def test_voc_pairs_images_with_their_masks(tmp_path):
    members = {"ImageSets/Segmentation/val.txt": b"\xef\xbb\xbfa\r\n", "JPEGImages/a.jpg": png(PIXELS[0])}
    members["SegmentationClass/a.png"] = png(PIXELS[1, ..., 0])
    path = archive(tmp_path / "v.tar", {f"VOCdevkit/VOC2012/{name}": data for name, data in members.items()})
    ((image, mask),) = datasets.VOC2012(path, "valid", backend="cv2")
    np.testing.assert_array_equal(image, PIXELS[0])
    np.testing.assert_array_equal(mask, PIXELS[1, ..., 0])


def test_flowers_follow_their_split(tmp_path):
    savemat = pytest.importorskip("scipy.io").savemat
    savemat(tmp_path / "l.mat", {"labels": [[9, 8, 7]]})
    savemat(tmp_path / "s.mat", {"tstid": [[3, 1]]})
    path = archive(tmp_path / "f.tgz", {f"jpg/image_0000{n + 1}.jpg": png(PIXELS[n]) for n in range(3)})
    data = datasets.Flowers(path, tmp_path / "l.mat", tmp_path / "s.mat")
    assert [label.tolist() for _, label in data] == [[7], [9]]
    np.testing.assert_array_equal(data[0][0], PIXELS[2])


def test_folders_are_classes_in_the_order_of_their_names(tmp_path):
    for number, name in enumerate(["dog/b.PNG", "cat/deep/a.png", "dog/notes.txt"]):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(png(PIXELS[number]))
    data = datasets.DatasetFolder(tmp_path, transform=np.asarray)
    assert (data.classes, data.targets, len(datasets.ImageFolder(tmp_path))) == (["cat", "dog"], [0, 1], 2)
    np.testing.assert_array_equal(data[1][0], PIXELS[0])
    assert paddle.vision.image_load(tmp_path / "dog/b.PNG").size == (32, 32)
    with pytest.raises(RuntimeError, match=r"\.gif"):
        datasets.ImageFolder(tmp_path, extensions=".gif")


@pytest.mark.parametrize(
    ("transform", "levels"),
    [
        (lambda img: T.affine(img, 20, [1, -2], 1.2, [10, 5], center=(9, 14)), 1),
        (lambda img: T.adjust_saturation(img, 0.4), 2),
        (lambda img: T.adjust_hue(img, -0.2), 9),
    ],
)
def test_arrays_and_tensors_agree_with_pillow_where_paddles_do_not(transform, levels):
    image = PIXELS[0, :20]
    wanted = np.asarray(transform(Image.fromarray(image))).astype(int)
    for found in (transform(image), transform(T.to_tensor(image)).numpy().transpose(1, 2, 0) * 255):
        assert np.mean(abs(found - wanted) > levels) < 0.01


@pytest.mark.parametrize("kind", [np.array, Image.fromarray, T.to_tensor])
def test_random_erasing_blanks_one_rectangle_of_the_asked_share(kind):
    random.seed(0)
    image = kind(np.full((20, 20, 3), 255, "uint8"))
    blank = T.to_tensor(T.RandomErasing(1, (0.25, 0.25), (1, 1))(image)).numpy() == 0
    assert (blank.sum(), blank[0].any(0).sum(), blank[0].any(1).sum()) == (300, 10, 10)
    assert np.asarray(image).all()


def test_house_prices(tmp_path):
    """The values are PaddlePaddle's."""
    np.savetxt(path := tmp_path / "é.data", np.random.default_rng(0).uniform(0, 50, (10, 14)), "%.2f", newline="\r\n")
    train, test = paddle.text.UCIHousing(path), paddle.text.datasets.UCIHousing(path, "TEST")
    assert (len(train), len(test), train[0][0].shape, train[0][1].dtype) == (8, 2, (13,), np.float32)
    np.testing.assert_allclose(np.concatenate(test[1])[[0, 12, 13]], [0.4719815, 0.46581802, 18.47], rtol=1e-6)
    path.write_text("1 2 3", "utf-8")
    with pytest.raises(ValueError, match="rows of 14 numbers"):
        paddle.text.UCIHousing(path)
    with pytest.raises(AssertionError, match="needs data_file"):
        paddle.text.UCIHousing(download=False)
