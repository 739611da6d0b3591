"""Rewrites an exported model in mixed precision."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.spec import Spec
from oarlock.core.state import routed, state
from oarlock.core.tensor import Tensor
from oarlock.formats.export import Port, export, write_files
from oarlock.formats.model import Model, supported_program
from oarlock.formats.model_files import ExportFiles, Source
from oarlock.ir.builder import Replay, replay, trace
from oarlock.ir.graph import Node
from oarlock.ops import prims
from paddle._arguments import checked_choice, refuse_given
from paddle.amp.auto_cast import _NARROW, _WIDE, _Caster, _primitives
from paddle.inference.kinds import PlaceType, PrecisionType

_TYPES = {PrecisionType.Half: dtypes.float16, PrecisionType.Bfloat16: dtypes.bfloat16}


class _StoringNarrow(Replay):
    """Replaces the cast of a constant by its result, so that the file holds the narrow form alone."""

    def call(self, node: Node) -> Any:
        if node.primitive is prims.cast and node.inputs[0].constant is not None:
            return ops.constant(node.inputs[0].constant.astype(node.outputs[0].spec.dtype.numpy))
        return super().call(node)


def convert_to_mixed_precision(
    model_file: str,
    params_file: str,
    mixed_model_file: str,
    mixed_params_file: str,
    mixed_precision: PrecisionType,
    backend: PlaceType,
    keep_io_types: bool = True,
    black_list: Iterable[str] = frozenset(),
    **kwargs: Any,
) -> None:
    """Writes a `.json` model that computes as the given one does under `amp.auto_cast`, with narrow weights.

    `black_list` and `white_list` name operators as for `auto_cast`. Without `keep_io_types`, float32 inputs and outputs
    become narrow too. The result is the same for every `backend`.
    """
    function, white_list = "convert_to_mixed_precision", kwargs.pop("white_list", ())
    refuse_given(function, **dict.fromkeys(kwargs, True))
    narrow = _TYPES[checked_choice(function, "mixed_precision", mixed_precision, _TYPES)]
    checked_choice(function, "backend", backend, list(PlaceType))
    files = ExportFiles(os.fspath(model_file), os.fspath(params_file))
    program = supported_program(source := Source.read(files.program))
    weights = {key: Tensor.wrap(array) for key, array in files.read_weights(program).items()}
    graph = Model(source.name, program, weights, frozen=True).graph()
    white, black = (_primitives([name.removeprefix("pd_op.") for name in names]) for names in (white_list, black_list))
    caster = _Caster(narrow, _NARROW - black | white, _WIDE - white | black, "promote")

    def outer(dtype: dtypes.DType) -> dtypes.DType:
        return narrow if dtype is dtypes.float32 and not keep_io_types else dtype

    def mixed(*inputs: Tensor) -> list[Tensor]:
        inputs = tuple(ops.cast(x, value.spec.dtype) for x, value in zip(inputs, graph.inputs))
        with routed(state.recorder, (caster,)):
            outputs = replay(graph, inputs)
        return [ops.cast(x, outer(value.spec.dtype)) for x, value in zip(outputs, graph.outputs)]

    specs = [Spec(value.spec.dims, outer(value.spec.dtype)) for value in graph.inputs]
    with_casts = trace(mixed, specs)
    traced = trace(lambda *inputs: _StoringNarrow(with_casts, inputs).run(), specs)
    result = export(traced, [Port(variable.name) for variable in program.inputs], program.output_names)
    write_files({os.fspath(mixed_params_file): [*result.weights.values()], os.fspath(mixed_model_file): result.program})
