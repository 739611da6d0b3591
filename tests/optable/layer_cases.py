"""Rows that call a layer. They also compare its printed form, its state's names and its parameters' gradients."""

import zlib

import numpy as np

import paddle
from optable.cases import Case, as_array

# For rows that test a rule which the decomposition does not have: a check, or the gradient at a kink.
WHOLE = {"routes_": ("eager", "to_static")}


class LayerCase(Case):
    """`LayerCase("label", "Linear", 2, 3).on(floats(4, 2))`. `build_` replaces the class, and `call_` its call."""

    def __init__(self, label, name, /, *args, training_=False, build_=None, call_=None, **kwargs):
        self.label, self.training, self.caller = f"nn.{name}-{label}", training_, call_
        self.build = lambda: (build_ or getattr(paddle.nn, name))(*args, **kwargs)
        self.layer, self.dtype = None, "float32"

    def on(self, *args, **kwargs):
        super().__init__(self.label, self.forward, *args, **kwargs)
        return self

    def forward(self, *args, **kwargs):
        if self.layer is None:
            self.build()  # raises again what it raised before
        return self.caller(self.layer, *args, **kwargs) if self.caller else self.layer(*args, **kwargs)

    def inputs(self):
        try:
            if self.layer is None:
                self.layer = self.build()
                self.printed = repr(self.layer)
                if self.dtype != "float32":
                    self.layer.to(dtype=self.dtype)
        except Exception:
            return super().inputs()
        self.layer.train() if self.training else self.layer.eval()
        for name, tensor in self.layer.state_dict().items():
            low = 0.5 if name.endswith("_variance") else -1
            values = np.random.default_rng(zlib.crc32(name.encode())).uniform(low, 1, tuple(tensor.shape))
            tensor.set_value(values.astype("float32").astype(self.dtype))
            tensor.clear_gradient(False)
        return super().inputs()

    def outcome(self, call=None):
        found = super().outcome(call)
        if "error" not in found:
            state = self.layer.state_dict()
            found["layout"] = np.array(
                repr([(key, list(x.shape), x.stop_gradient) for key, x in state.items()]).encode()
            )
            found["printed"] = np.array(self.printed.encode())
            for name, parameter in self.layer.named_parameters() if self.gradients else ():
                found[f"gradient-{name}"] = as_array(
                    paddle.zeros_like(parameter) if parameter.grad is None else parameter.grad
                )
        return found


def label_of(options):
    """A row's label from its keyword arguments."""
    plain = {
        key: value if isinstance(value, str | int | float | list | tuple | None) else "given"
        for key, value in options.items()
    }
    return (
        ",".join(f"{key}={value}" for key, value in plain.items() if not key.endswith("_")).replace(" ", "")
        or "default"
    )


def rows(function, *args, each=({},), tag="", **shared):
    """A row of a function in `nn.functional` for each set of keyword arguments."""
    return [Case(tag + label_of(options), f"nn.functional.{function}", *args, **shared | options) for options in each]
