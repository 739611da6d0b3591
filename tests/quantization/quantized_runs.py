"""Runs a model in a predictor, and notes its steps."""

from oarlock.backends.cpu import plan
from oarlock.backends.cpu.backend import always_compiling
from paddle import inference


def predicted(config, *inputs):
    """The first output, and the label of each step."""
    predictor = inference.create_predictor(config if isinstance(config, inference.Config) else inference.Config(config))
    labels = []
    with always_compiling():
        predictor.run(list(inputs))  # packs the weights
        with plan.observed(lambda step, start, end: labels.append(step.label)):
            return predictor.run(list(inputs))[0].numpy(), labels


def integer_layers(labels):
    return sum(label.startswith(("int8 conv", "int8 depthwise", "int8 matmul")) for label in labels)
