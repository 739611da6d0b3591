"""Image datasets, read from local files or downloaded."""

from paddle.vision.datasets.archives import MNIST, VOC2012, Cifar10, Cifar100, FashionMNIST, Flowers
from paddle.vision.datasets.folder import DatasetFolder, ImageFolder
