"""`detector_weights.py CONFIG INPUTS.npz WEIGHTS` saves seeded weights that stand in for a trained detector's.

A new detector's last layers are often zero, so that its first loss ignores the image and its scores all tie. Here they
are random, and the batch norms have the statistics of INPUTS. A deep random network magnifies rounding until its
gradient is off by some percent on either framework; `norm_bias` in CONFIG makes it more nearly linear.
"""

import sys

import numpy as np
from ppdet.core.workspace import create, load_config

import paddle

paddle.seed(0)
draws = np.random.default_rng(0)
config = load_config(sys.argv[1])
model = create(config.architecture)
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
        if "norm_bias" in config:
            layer.bias.set_value(np.full(layer.bias.shape, config.norm_bias, "float32"))
with paddle.no_grad():
    model({name: paddle.to_tensor(values) for name, values in np.load(sys.argv[2]).items()})
paddle.save(model.state_dict(), sys.argv[3])
