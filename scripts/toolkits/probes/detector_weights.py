"""`detector_weights.py CONFIG INPUTS.npz WEIGHTS` saves seeded weights that stand in for a trained detector's.

A new detector's last layers are often zero, so that its first loss ignores the image and its scores all tie. Here they
are random, and the batch norms have the statistics of INPUTS.
"""

import sys

import numpy as np
from ppdet.core.workspace import create, load_config

import paddle

paddle.seed(0)
draws = np.random.default_rng(0)
model = create(load_config(sys.argv[1]).architecture)
for parameter in model.parameters():
    values = parameter.numpy()
    if not parameter.stop_gradient and values.ndim > 1 and not values.any():
        parameter.set_value(draws.normal(0, 0.5 * values[0].size ** -0.5, values.shape).astype(values.dtype))
    elif values.ndim == 1 and values.max() < -2:  # a prior that would keep every score below the threshold
        parameter.set_value(np.full_like(values, -2))

model.eval()
for layer in model.sublayers():
    if hasattr(layer, "_variance"):
        layer.training, layer._momentum, layer._use_global_stats = True, 0.0, False
with paddle.no_grad():
    model({name: paddle.to_tensor(values) for name, values in np.load(sys.argv[2]).items()})
paddle.save(model.state_dict(), sys.argv[3])
