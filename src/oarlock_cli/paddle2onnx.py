"""The command and the functions of paddle2onnx, as the wheel of `oarlock stand-in --name paddle2onnx` offers them."""

from __future__ import annotations

import argparse
import importlib.metadata
import sys
import warnings
from collections.abc import Sequence
from typing import Any

from oarlock.formats.export import onnx
from oarlock.formats.export.onnx.conversion import convert, require_other_file
from oarlock.formats.frozen import FrozenModel
from oarlock.formats.model_files import ExportFiles
from oarlock.profiling import printable

# Keywords that choose how paddle2onnx itself works or what it prints.
_WITHOUT_EFFECT = {"dist_prim_all", "optimize_tool"}
_BACKENDS = ("onnxruntime", "tensorrt", "rknn", "others")


def _converted(model: FrozenModel, opset: int, may_upgrade: bool, signed_bytes: bool) -> onnx.OnnxModel:
    try:
        converted = convert(model.model, max(opset, onnx.OLDEST_OPSET) if may_upgrade else opset, None, signed_bytes)
    except onnx.OpsetError as error:
        if not may_upgrade or error.opset is None:
            raise
        converted = convert(model.model, error.opset, None, signed_bytes)
    if converted.opset != opset:
        warnings.warn(f"The model is written in opset {converted.opset} in place of {opset}", stacklevel=3)
    return converted


def export(
    model_filename: str | None = None,
    params_filename: str | None = None,
    save_file: str | None = None,
    opset_version: int = onnx.DEFAULT_OPSET,
    auto_upgrade_opset: bool = True,
    verbose: bool = False,
    enable_onnx_checker: bool = True,
    enable_experimental_op: bool = True,
    enable_optimize: bool = True,
    custom_op_info: Any = None,
    deploy_backend: str = "onnxruntime",
    calibration_file: str = "",
    external_file: str = "",
    export_fp16_model: bool = False,
    *,
    model_file: str | None = None,
    params_file: str | None = None,
    **others: Any,
) -> bytes | None:
    """Converts a program and its weights. Without `save_file` it returns the ONNX model.

    Releases of paddle2onnx differ in the names of the first two arguments, and both are taken.
    """
    if unknown := others.keys() - _WITHOUT_EFFECT:
        raise TypeError(f"paddle2onnx.export takes no {', '.join(sorted(unknown))}")
    if export_fp16_model or custom_op_info or calibration_file:
        raise NotImplementedError("Oarlock's paddle2onnx writes no float16 copy, custom operator or calibration file")
    if deploy_backend not in _BACKENDS:
        raise ValueError(f"deploy_backend must be one of {_BACKENDS}, not {deploy_backend!r}")
    if not (program := model_filename or model_file):
        raise TypeError("paddle2onnx.export needs the model's file")
    source = ExportFiles(str(program), str(params_filename or params_file or ""))
    if save_file:
        require_other_file(str(save_file), source)
    converted = _converted(
        FrozenModel.from_files(source), opset_version, auto_upgrade_opset, deploy_backend != "onnxruntime"
    )
    result = converted.write(str(save_file), external_file)[0] if save_file else converted.serialized()
    if enable_onnx_checker:
        onnx.files.check(result)
    return result if isinstance(result, bytes) else None


def _truth(text: str) -> bool:
    if text.lower() not in ("true", "false", "1", "0"):
        raise argparse.ArgumentTypeError(f"{text!r} is neither True nor False")
    return text.lower() in ("true", "1")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="paddle2onnx", description="Converts a Paddle model to ONNX, with Oarlock.")
    add = parser.add_argument
    add("--model_dir", "-m", help="the model's folder")
    add("--model_filename", "-mf", help="its program, if the folder holds several")
    add("--params_filename", "-pf", help="its weights")
    add("--save_file", "-s", help="the ONNX file to write")
    add("--opset_version", "-ov", type=int, default=onnx.DEFAULT_OPSET)
    add("--enable_auto_update_opset", type=_truth, default=True, help="use a later opset if the model needs one")
    add("--enable_onnx_checker", type=_truth, default=True)
    add("--deploy_backend", "-d", choices=_BACKENDS, default="onnxruntime", help="all others get signed bytes")
    add("--external_filename", default="", help="for weights of more than 2 GB")
    add("--version", "-v", action="store_true")
    for name in ("--export_fp16_model", "--enable_paddle_fallback"):
        add(name, type=_truth, default=False, help="not supported")
    for name in ("--custom_ops", "--save_calibration_file"):
        add(name, default="", help="not supported")
    for name in ("--enable_dev_version", "--enable_dist_prim_all", "--enable_verbose", "--optimize_tool"):
        add(name, help="has no effect")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    if options.version:
        print(f"paddle2onnx-{importlib.metadata.version('paddle2onnx')}")
        return 0
    if options.model_dir is None or options.save_file is None:
        parser.error("--model_dir and --save_file are needed")
    try:
        source = ExportFiles.named(options.model_dir, options.model_filename, options.params_filename)
        with warnings.catch_warnings(record=True) as notes:
            warnings.simplefilter("always", UserWarning)
            export(
                source.program,
                source.weights,
                options.save_file,
                options.opset_version,
                options.enable_auto_update_opset,
                enable_onnx_checker=options.enable_onnx_checker,
                custom_op_info=options.enable_paddle_fallback or options.custom_ops not in ("", "{}"),
                deploy_backend=options.deploy_backend,
                calibration_file=options.save_calibration_file,
                external_file=options.external_filename,
                export_fp16_model=options.export_fp16_model,
            )
    except (OSError, ValueError, MemoryError, NotImplementedError) as error:
        print(f"paddle2onnx: {printable(' '.join(str(error).split()))}", file=sys.stderr)
        return 2
    print(*[note.message for note in notes], f"Wrote {printable(options.save_file)}", sep="\n")
    return 0
