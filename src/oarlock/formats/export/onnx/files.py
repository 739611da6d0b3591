"""A finished model as ONNX's messages, and its files."""

from __future__ import annotations

import itertools
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np

import oarlock
from oarlock.core.dims import Dim
from oarlock.core.dtypes import DType
from oarlock.formats.atomic import replacing_together
from oarlock.formats.export.blocks import Block, Operator, Result

try:
    import onnx
    from onnx import helper, numpy_helper
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"Export to ONNX needs the onnx package: pip install onnx ({error})", name=error.name
    ) from None

NEWEST_OPSET = min(28, onnx.defs.onnx_opset_version())  # ONNX Runtime 1.32 takes 28
MAX_EMBEDDED = 2**31 - 2**25  # bytes of weights; protobuf's limit is 2 GiB, and the operators need some
_LEAST_EXTERNAL = 1024  # bytes; runtimes want shapes and axes in the model itself
_PAGE = 1 << 16  # a large weight starts at a multiple of this, so that any system can map it
_BLOCK_NAMES = {"If": ("then_branch", "else_branch"), "Loop": ("body",)}


@dataclass(frozen=True)
class OnnxModel:
    body: Block
    outputs: Sequence[Result]
    weights: Mapping[Result, np.ndarray]
    names: Mapping[Result, str]  # of the inputs and the outputs
    axis_names: Mapping[Dim, str]
    opset: int

    @property
    def is_large(self) -> bool:
        """Whether the weights need a file of their own."""
        return sum(array.nbytes for array in self.weights.values()) > MAX_EMBEDDED

    def declared(self, results: Sequence[Result]) -> dict[str, list[int | str]]:
        """The shapes of inputs or outputs, by their names."""
        return {self.names[x]: [self.axis_names.get(size, size) for size in x.type.dims] for x in results}

    def serialized(self) -> bytes:
        if self.is_large:
            raise ValueError("An ONNX model of more than 2 GB can't be held in memory as one message: name a file")
        return _Printer(self).model([*itertools.starmap(_embedded, self._named_weights())])

    def _named_weights(self) -> list[tuple[str, np.ndarray]]:
        printer = _Printer(self)
        return [(printer.name(result), array) for result, array in self.weights.items()]

    def write(self, path: str, data_name: str | None = None) -> list[str]:
        """Replaces all the files or none, and gives their paths. Large weights go beside it, into `data_name`."""
        if not self.is_large:
            with replacing_together([path]) as (file,):
                file.write(self.serialized())
            return [path]
        data_name = data_name or f"{os.path.basename(path)}.data"
        if os.path.basename(data_name) != data_name or data_name == os.path.basename(path):
            raise ValueError(f"The weights' file needs a name of its own beside {path}, not {data_name!r}")
        data_path = os.path.join(os.path.dirname(path), data_name)
        with replacing_together([data_path, path]) as (data, file):
            weights = [_external(name, array, data, data_name) for name, array in self._named_weights()]
            file.write(_Printer(self).model(weights))
        return [path, data_path]


def check(path_or_model: str | bytes) -> None:
    """Has ONNX's own checker read a model, and infer its types and shapes."""
    try:
        onnx.checker.check_model(path_or_model, full_check=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError) as error:
        raise ValueError(f"onnx.checker refuses the model: {error}") from None


def _embedded(name: str, array: np.ndarray) -> onnx.TensorProto:
    return numpy_helper.from_array(np.asarray(array, order="C"), name)


def _external(name: str, array: np.ndarray, file: BinaryIO, location: str) -> onnx.TensorProto:
    if array.nbytes < _LEAST_EXTERNAL:
        return _embedded(name, array)
    file.write(bytes(-file.tell() % (_PAGE if array.nbytes >= _PAGE else 64)))
    tensor = onnx.TensorProto(name=name, dims=array.shape, data_type=helper.np_dtype_to_tensor_dtype(array.dtype))
    tensor.data_location = onnx.TensorProto.EXTERNAL
    for key, value in {"location": location, "offset": file.tell(), "length": array.nbytes}.items():
        tensor.external_data.add(key=key, value=str(value))
    file.write(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return tensor


def _attribute(value: Any) -> Any:
    return helper.np_dtype_to_tensor_dtype(value.numpy) if isinstance(value, DType) else value


class _Printer:
    """Names each result after its operator, and the weights first."""

    def __init__(self, source: OnnxModel) -> None:
        self.source, self.numbers = source, itertools.count()
        self.names: dict[Result | None, str] = {None: ""}
        self.names.update(source.names.items())
        self.taken = set(source.names.values())
        for result in source.weights:
            self.name(result, "constant")

    def name(self, result: Result | None, stem: str = "value") -> str:
        while result not in self.names:
            if (name := f"{stem}_{next(self.numbers)}") not in self.taken:
                self.names[result] = name
        return self.names[result]

    def declaration(self, result: Result) -> onnx.ValueInfoProto:
        """Only the model's own sizes have names: in a loop a size may change, and runtimes trust a name."""
        names = self.source.axis_names if result in self.source.names else {}
        shape = [size if isinstance(size, int) else names.get(size) for size in result.type.dims]
        return helper.make_tensor_value_info(self.name(result), _attribute(result.type.dtype), shape)

    def node(self, operator: Operator) -> onnx.NodeProto:
        attrs = {key: _attribute(value) for key, value in operator.attrs.items()}
        for key, block in zip(_BLOCK_NAMES.get(operator.kind, ()), operator.blocks):
            *operators, closing = block.operators
            attrs[key] = self.graph(f"{key}_{next(self.numbers)}", block.arguments, operators, closing.operands)
        outputs = [self.name(result, operator.kind) for result in operator.results]
        inputs, name = [*map(self.name, operator.operands)], f"{operator.kind}.{next(self.numbers)}"
        return helper.make_node(operator.kind, inputs, outputs, name, **attrs)

    def graph(
        self, name: str, inputs: Sequence[Result], operators: Sequence[Operator], outputs: Sequence[Result]
    ) -> onnx.GraphProto:
        nodes = [*map(self.node, operators)]
        return helper.make_graph(nodes, name, [*map(self.declaration, inputs)], [*map(self.declaration, outputs)])

    def model(self, weights: Sequence[onnx.TensorProto]) -> bytes:
        source, opsets = self.source, [helper.make_opsetid("", self.source.opset)]
        model = helper.make_model(
            self.graph("model", source.body.arguments, source.body.operators, source.outputs),
            opset_imports=opsets,
            ir_version=helper.find_min_ir_version_for(opsets),
            producer_name="oarlock",
            producer_version=oarlock.__version__,
        )
        model.graph.initializer.extend(weights)
        return model.SerializeToString()  # type: ignore[no-any-return]
