"""Write a stored export and its results with whichever `paddle` is installed: `python make.py NAME`.

Add one when the format changes, and never rewrite an old one.
"""

import sys

import numpy as np

import paddle
from paddle import nn


class Net(nn.Layer):
    def __init__(self):
        super().__init__()
        self.image = nn.Sequential(nn.Conv2D(1, 2, 3, padding=1), nn.BatchNorm2D(2), nn.ReLU(), nn.MaxPool2D(2))
        self.gru = nn.GRU(2, 2)

    def forward(self, image):
        scores = self.gru(self.image(image).flatten(2).transpose([0, 2, 1]))[0]
        while scores.abs().max() < 4:
            scores = scores * 2
        return scores if image.mean() > 0 else -scores


paddle.seed(0)
net, name = Net(), sys.argv[1]
net.eval()
paddle.jit.save(net, name, [paddle.static.InputSpec([None, 1, None, None])])
image = np.random.default_rng(0).uniform(-1, 2, (2, 1, 4, 6)).astype("float32")
np.savez(f"{name}.npz", image=image, scores=net(paddle.to_tensor(image)).numpy())
