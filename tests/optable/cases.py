"""What a row of the table is. This file runs on PaddlePaddle too, so it uses nothing but the public API."""

import dataclasses
import importlib
import json
import pathlib
import zlib

import numpy as np

import paddle

FOLDER = pathlib.Path(__file__).parent


@dataclasses.dataclass
class Data:
    """A tensor argument. `values` is an array, or makes one from a generator."""

    values: object
    dtype: str
    grad: bool = True
    transposed: bool = False  # reaches the function as a view with its axes in reverse order in memory

    def tensor(self, rng):
        array = np.array(self.values(rng) if callable(self.values) else self.values)
        array = array.astype("float32" if self.dtype == "bfloat16" else self.dtype)
        tensor = paddle.to_tensor(array.T.copy() if self.transposed else array)
        tensor = tensor.astype(self.dtype) if self.dtype == "bfloat16" else tensor
        tensor.stop_gradient = not (self.grad and ("float" in self.dtype or "complex" in self.dtype))
        return tensor


def floats(*shape, low=-2.0, high=2.0, dtype="float32", **options):
    def draw(rng):
        parts = rng.uniform(low, high, (2, *shape))
        return parts[0] + 1j * parts[1] if "complex" in dtype else parts[0]

    return Data(draw, dtype, **options)


def ints(*shape, low=0, high=5, dtype="int64", **options):
    return Data(lambda rng: rng.integers(low, high, shape), dtype, **options)


def bools(*shape, **options):
    return Data(lambda rng: rng.random(shape) < 0.5, "bool", **options)


def given(values, dtype="float32", **options):
    return Data(values, dtype, **options)


def mapped(function, thing):
    """`thing` with each leaf of its lists, tuples and dicts passed through `function`."""
    if isinstance(thing, dict):
        return {key: mapped(function, part) for key, part in thing.items()}
    return type(thing)(mapped(function, part) for part in thing) if type(thing) in (list, tuple) else function(thing)


def leaves(thing):
    if isinstance(thing, dict):
        thing = list(thing.values())
    return [leaf for part in thing for leaf in leaves(part)] if isinstance(thing, list | tuple) else [thing]


def as_array(thing):
    if not isinstance(thing, paddle.Tensor):
        return np.array(str(thing) if thing is None or not np.isscalar(thing) else thing)
    return np.array((thing.astype("float32") if thing.dtype == paddle.bfloat16 else thing).numpy())


class Case:
    """One call. `function` is a callable, or a path below `paddle` such as "nn.functional.relu" or "Tensor.add_".

    Options: `tolerance_`; `gradients_=False` to compare values alone; `routes_`, the only routes that apply, for a
    function that reads values in Python; `instead_`, a NumPy function of the same arguments whose result replaces
    Paddle's where that is wrong, or the exception type that we raise where Paddle does not.
    """

    def __init__(
        self, label, function, /, *args, tolerance_=None, gradients_=True, routes_=None, instead_=None, **kwargs
    ):
        self.name = f"{function}-{label}" if isinstance(function, str) else label
        self.function, self.arguments = function, (args, kwargs)
        self.tolerance, self.gradients, self.routes, self.instead = tolerance_, gradients_, routes_, instead_

    def __str__(self):
        return self.name

    def inputs(self):
        rng = np.random.default_rng(zlib.crc32(self.name.encode()))
        return [leaf.tensor(rng) for leaf in leaves(self.arguments) if isinstance(leaf, Data)]

    def filled_in(self, tensors, convert=lambda tensor: tensor):
        supply = iter(tensors)

        def fill(leaf):
            if not isinstance(leaf, Data):
                return leaf
            tensor = next(supply)
            return convert(tensor.transpose(list(range(tensor.ndim))[::-1]) if leaf.transposed else tensor)

        return mapped(fill, self.arguments)

    def call(self, *tensors):
        """The function's results as a flat list."""
        function = self.function
        args, kwargs = self.filled_in(tensors)
        if isinstance(function, str):
            path, function = function, paddle
            for part in path.split("."):
                function = getattr(function, part)
            if path.endswith("_") and not path.endswith("__") and args:  # a leaf can't be changed in place
                args = (args[0].clone(), *args[1:])
        return leaves(function(*args, **kwargs))

    def outcome(self, call=None):
        """Arrays by name: each result, its type, and the inputs' gradients; or the type of the exception."""
        tensors = self.inputs()
        try:
            results = (call or self.call)(*tensors)
            found = {f"result{at}": as_array(result) for at, result in enumerate(results)}
        except Exception as error:
            self.error = error
            return {"error": np.array([kind.__name__ for kind in type(error).__mro__ if kind.__module__ == "builtins"])}
        found["dtypes"] = np.array(
            [str(result.dtype) if isinstance(result, paddle.Tensor) else "" for result in results]
        )
        wanting = [tensor for tensor in tensors if not tensor.stop_gradient]
        outputs = [out for out in results if isinstance(out, paddle.Tensor) and not out.stop_gradient]
        outputs = [out for out in outputs if "float" in str(out.dtype) or "complex" in str(out.dtype)]
        if self.gradients and wanting:
            if outputs:
                paddle.autograd.backward(outputs, [weights_like(out) for out in outputs])
            for at, tensor in enumerate(wanting):
                found[f"gradient{at}"] = as_array(paddle.zeros_like(tensor) if tensor.grad is None else tensor.grad)
        return found


def weights_like(out):
    weights = np.random.default_rng(0).uniform(0.5, 1.5, tuple(out.shape)).astype("float32")
    return paddle.to_tensor(weights).astype(out.dtype)


def families():
    return sorted(path.stem.removeprefix("family_") for path in FOLDER.glob("family_*.py"))


def cases_of(family):
    cases = importlib.import_module(f"optable.family_{family}").CASES
    names = [case.name for case in cases]
    assert len(set(names)) == len(names), f"repeated names: {sorted({n for n in names if names.count(n) > 1})}"
    return cases


def store(family, outcomes):
    """One block of bytes and an index, since a member for each array would cost more than the arrays do."""
    index, chunks, size = {}, [], 0
    for case, arrays in outcomes.items():
        index[case] = {}
        for name, array in arrays.items():
            index[case][name] = [array.dtype.str, array.shape, size]
            chunks.append(array.tobytes())
            size += array.nbytes
    data = np.frombuffer(b"".join(chunks), np.uint8)
    np.savez_compressed(FOLDER / "recorded" / f"{family}.npz", index=np.array(json.dumps(index).encode()), data=data)


def recorded(family):
    with np.load(FOLDER / "recorded" / f"{family}.npz") as file:
        index, data = json.loads(file["index"].item()), file["data"].tobytes()
    return {
        case: {name: np.ndarray(shape, dtype, data, offset) for name, (dtype, shape, offset) in arrays.items()}
        for case, arrays in index.items()
    }
