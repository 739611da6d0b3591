"""What is compared of each network. Run with PaddlePaddle's Python, this file records zoo.json."""

import hashlib
import json
import pathlib
import zlib

import numpy as np

import paddle

RECORD = pathlib.Path(__file__).with_name("zoo.json")

# The networks that are run: the side of the image, and the builder's arguments.
RUN = {
    "LeNet": (28, {}),
    "alexnet": (67, {"num_classes": 0}),
    "vgg11": (32, {"batch_norm": True, "num_classes": 0}),
    "resnet18": (32, {}),
    "resnext50_32x4d": (32, {"num_classes": 7}),
    "squeezenet1_0": (64, {}),
    "squeezenet1_1": (64, {"with_pool": False, "num_classes": 3}),
    "densenet121": (32, {"dropout": 0.1}),
    "mobilenet_v1": (32, {"scale": 0.25}),
    "mobilenet_v2": (32, {"scale": 0.35}),
    "mobilenet_v3_small": (32, {"scale": 0.75}),
    "mobilenet_v3_large": (32, {"scale": 0.5}),
    "shufflenet_v2_swish": (32, {}),
    "googlenet": (224, {"num_classes": 5}),
    "inception_v3": (75, {"num_classes": 5}),
}
BUILDERS = [name for name, member in vars(paddle.vision.models).items() if name.islower() and callable(member)]


def layout(name):
    """A digest of the state dict's keys and shapes, in order."""
    with paddle.LazyGuard():
        state = getattr(paddle.vision.models, name)().state_dict()
    return hashlib.sha256(repr([(key, list(value.shape)) for key, value in state.items()]).encode()).hexdigest()[:16]


def noise(key, shape):
    return np.random.default_rng(zlib.crc32(key.encode())).random(shape, "float32") * 2 - 1


def outputs(name):
    """Some elements of each output, with weights made from their names."""
    side, arguments = RUN[name]
    network = getattr(paddle.vision.models, name)(**arguments)
    for key, value in network.state_dict().items():
        values = noise(key, tuple(value.shape))
        if value.ndim > 1:
            values *= (4 / (values.shape[0] if value.ndim == 2 else values[0].size)) ** 0.5
        value.set_value(values if value.ndim > 1 else values / 5 + key.endswith(("weight", "_variance")))
    network.eval()
    with paddle.no_grad():
        found = network(paddle.to_tensor(noise("image", (1, 1 if name == "LeNet" else 3, side, side))))
    arrays = [out.numpy() for out in (found if isinstance(found, list | tuple) else [found])]
    return [
        [list(array.shape), [float(f"{x:.5g}") for x in array.ravel()[:: -(-array.size // 12)]]] for array in arrays
    ]


if __name__ == "__main__":
    with paddle.utils.unique_name.guard():
        recorded = {
            "layouts": {name: layout(name) for name in BUILDERS},
            "outputs": {name: outputs(name) for name in RUN},
        }
    RECORD.write_text(json.dumps(recorded) + "\n")
