# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import collections.abc as _abc
import typing as _t

def export(layer: _t.Any, path: _t.Any, input_spec: _abc.Sequence[_t.Any] | None = None, opset_version: _b.int = 17, **configs: _t.Any) -> None:
    """Writes a layer or a function, as it runs in eval mode, to `path`.onnx. If it fails, no file changes.

    Args:
        layer: A layer or a function, whose source is converted as for `jit.save`.
        path: The file's path without its suffix. Weights of more than 2 GB go into `path`.onnx.data.
        input_spec: An `InputSpec` or an example tensor for each argument. A size of None may vary.
        opset_version: From 13 to 28. An older one gives a warning, and 13.
        **configs: `dynamic_axes`, such as `{"x": {0: "batch"}}`, names sizes that may vary. `enable_onnx_checker` has
            ONNX check the file. `signed_bytes` quantises to int8 alone, as TensorRT needs. `output_spec`,
            `input_names_after_prune` and `with_hook` are those of `jit.save`."""
