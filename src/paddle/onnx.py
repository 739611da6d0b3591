"""Export to ONNX. It needs the `onnx` package."""

from __future__ import annotations

import os
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from oarlock.formats.export import Port
from oarlock.ir.graph import Graph
from paddle.jit import saving

__all__ = ["export"]

_OF_JIT_SAVE = {"output_spec", "input_names_after_prune", "with_hook"}


def export(
    layer: Any,
    path: str | os.PathLike[str],
    input_spec: Sequence[Any] | None = None,
    opset_version: int = 17,
    **configs: Any,
) -> None:
    """Writes a layer or a function, as it runs in eval mode, to `path`.onnx. If it fails, no file changes.

    Args:
        layer: A layer or a function, whose source is converted as for `jit.save`.
        path: The file's path without its suffix. Weights of more than 2 GB go into `path`.onnx.data.
        input_spec: An `InputSpec` or an example tensor for each argument. A size of None may vary.
        opset_version: From 13 to 28. An older one gives a warning, and 13.
        **configs: `dynamic_axes`, such as `{"x": {0: "batch"}}`, names sizes that may vary. `enable_onnx_checker` has
            ONNX check the file. `signed_bytes` quantises to int8 alone, as TensorRT needs. `output_spec`,
            `input_names_after_prune` and `with_hook` are those of `jit.save`.
    """
    from oarlock.formats.export import onnx  # slow, and needs the extra

    axes, is_checked = configs.pop("dynamic_axes", None) or {}, configs.pop("enable_onnx_checker", False)
    signed_bytes = bool(configs.pop("signed_bytes", False))
    if unknown := configs.keys() - _OF_JIT_SAVE:
        raise ValueError(f"onnx.export takes no {', '.join(sorted(unknown))}")
    if not os.path.basename(prefix := os.fspath(path)):
        raise ValueError(f"onnx.export: {prefix!r} names a folder; add the file's name, without .onnx")
    if isinstance(opset_version, int) and 0 < opset_version < onnx.OLDEST_OPSET:
        warnings.warn(f"onnx.export writes opset {onnx.OLDEST_OPSET} in place of {opset_version}", stacklevel=2)
        opset_version = onnx.OLDEST_OPSET
    onnx.require_opset(opset_version)
    with saving.traced(layer, input_spec, **configs) as (graph, ports, output_names):
        model = onnx.export(graph, ports, output_names, opset_version, _shapes(axes, graph, ports), signed_bytes)
    wanted, inputs = configs.get("input_names_after_prune"), list(model.declared(model.body.arguments))
    if wanted is not None and set(wanted) != set(inputs):
        raise ValueError(f"onnx.export: input_names_after_prune is {list(wanted)}, and the outputs need {inputs}")
    model.write(f"{prefix}.onnx")
    if is_checked:
        onnx.files.check(f"{prefix}.onnx")


def _shapes(axes: Mapping[str, Mapping[int, str]], graph: Graph, ports: Sequence[Port]) -> dict[str, list[str | None]]:
    ranks = {port.name: value.spec.ndim for port, value in zip(ports, graph.inputs) if port.array is None}
    if not isinstance(axes, Mapping) or not all(isinstance(names, Mapping) for names in axes.values()):
        raise TypeError(f"onnx.export: dynamic_axes must be like {{'x': {{0: 'batch'}}}}, not {axes!r}")
    for name, names in axes.items():
        if name not in ranks:
            raise ValueError(f"onnx.export: dynamic_axes names {name!r}, and the inputs are {list(ranks)}")
        if not all(axis in range(ranks[name]) and isinstance(label, str) and label for axis, label in names.items()):
            raise ValueError(f"onnx.export: dynamic_axes needs names for axes below {ranks[name]}, not {names!r}")
    return {name: [names.get(axis) for axis in range(ranks[name])] for name, names in axes.items()}
