"""`Config`: where a model's files are, and how to run it."""

from __future__ import annotations

import copy
import operator
import os
import types
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NoReturn

from paddle.base.places import CPUPlace, CUDAPlace, CustomPlace, XPUPlace
from paddle.inference.engines import EngineSettings
from paddle.inference.kinds import PrecisionType

PathLike = str | os.PathLike[str]


class PassBuilder:
    """The list of Paddle's passes that clients edit. Oarlock's compiler has its own, so the list has no effect."""

    def __init__(self) -> None:
        self._passes: list[str] = []
        self._analysis_passes: list[str] = []

    def all_passes(self) -> list[str]:
        return list(self._passes)

    def analysis_passes(self) -> list[str]:
        return list(self._analysis_passes)

    def set_passes(self, passes: Iterable[str], /) -> None:
        self._passes = list(passes)

    def append_pass(self, name: str, /) -> None:
        self._passes.append(name)

    def append_analysis_pass(self, name: str, /) -> None:
        self._analysis_passes.append(name)

    def insert_pass(self, index: int, name: str, /) -> None:
        self._passes.insert(index, name)

    def delete_pass(self, name: str, /) -> None:
        self._passes = [other for other in self._passes if other != name]

    def turn_on_debug(self) -> None:
        """Has no effect."""

    def debug_string(self) -> str:
        return "\n".join(self._passes)


def _getter(name: str) -> Callable[[Config], Any]:
    return lambda self: self._settings[name]


def _setter(name: str, value: Any) -> Callable[[Config], None]:
    return lambda self: self._settings.update({name: value})


def _switch(name: str) -> Callable[..., None]:
    def switch(self: Config, x: bool = True) -> None:
        self._settings[name] = bool(x)

    return switch


def _refuse(what: str) -> NoReturn:
    raise NotImplementedError(f"Oarlock's predictor runs on kernels of its own, and has no {what}")


class Config(EngineSettings):
    """The settings of a predictor.

    `Config(program, weights)` names the two files, `Config(folder, prefix)` their folder and common stem, and
    `Config(folder)` a folder with one model in it. Switches that tune Paddle's own engine are accepted, and neither
    change results nor speed. Those that ask for another engine raise an error.
    """

    Precision = PrecisionType
    Float32, Int8, Half, Bfloat16 = PrecisionType

    def __init__(self, *args: Any) -> None:
        self._settings: dict[str, Any] = {
            "model_dir": "",
            "prog_file": "",
            "params_file": "",
            "threads": None,
            "place": CPUPlace(),
            "pool_size": 0,
            "ir_optim": True,
            "onednn": True,
            "onednn_int8": False,
            "onednn_bfloat16": False,
            "recording": None,
            "glog_info_disabled": False,
            "new_ir": False,
            "feed_fetch_ops": False,
            "specify_input_names": False,
        }
        self._buffers: tuple[bytes, bytes] | None = None
        self._passes = PassBuilder()
        if len(args) == 1 and isinstance(args[0], Config):
            self.__dict__ = copy.deepcopy(args[0].__dict__)
        elif args:
            self.set_model(*args)

    def set_model(self, first: PathLike, second: PathLike | None = None, /) -> None:
        """Name the model in one of the three ways that the constructor takes."""
        first, self._buffers = os.fspath(first), None
        if second is None:
            self._settings.update(model_dir=first, prog_file="", params_file="")
            return
        second = os.fspath(second)
        if Path(first).is_dir():
            prefix = os.path.join(first, second)
            legacy = os.path.exists(prefix + ".pdmodel") and not os.path.exists(prefix + ".json")
            first, second = prefix + (".pdmodel" if legacy else ".json"), prefix + ".pdiparams"
        self._settings.update(model_dir="", prog_file=first, params_file=second)

    def set_prog_file(self, path: PathLike, /) -> None:
        self._settings["prog_file"] = os.fspath(path)

    def set_params_file(self, path: PathLike, /) -> None:
        self._settings["params_file"] = os.fspath(path)

    def set_model_buffer(self, program: bytes | str, program_size: int, weights: bytes, weights_size: int, /) -> None:
        """Take the contents of the two files from memory."""
        buffers = []
        for what, data, size in (("program", program, program_size), ("weights", weights, weights_size)):
            whole = data.encode() if isinstance(data, str) else bytes(data)
            if not 0 <= size <= len(whole):
                raise ValueError(f"the {what} buffer holds {len(whole)} bytes, and its size is given as {size}")
            buffers.append(whole if size == len(data) else whole[:size])
        self._buffers = buffers[0], buffers[1]

    def model_from_memory(self) -> bool:
        return self._buffers is not None

    model_dir, prog_file, params_file = _getter("model_dir"), _getter("prog_file"), _getter("params_file")

    def set_cpu_math_library_num_threads(self, count: int, /) -> None:
        """Run the process's kernels on this many threads, or on all its cores if it has fewer."""
        self._settings["threads"] = max(operator.index(count), 1)

    def cpu_math_library_num_threads(self) -> int:
        return self._settings["threads"] or 1

    def enable_onednn_bfloat16(self) -> None:
        """Multiply in bfloat16 in convolutions and linear layers, if the processor has instructions for that."""
        self._settings["onednn_bfloat16"] = True

    enable_mkldnn_bfloat16 = enable_onednn_bfloat16

    def record_inputs(self, folder: PathLike, /) -> None:
        """Save the inputs of the first runs below `folder`, for `oarlock quantize`. PaddlePaddle has no such method."""
        self._settings["recording"] = os.fspath(folder)

    def to_native_config(self) -> types.SimpleNamespace:
        """Return the files and the device, by the names of Paddle's first predictor."""
        return types.SimpleNamespace(
            model_dir=self.model_dir(),
            prog_file=self.prog_file(),
            param_file=self.params_file(),
            use_gpu=self.use_gpu(),
            use_xpu=self.use_xpu(),
            device=self.gpu_device_id(),
            specify_input_name=self.specify_input_name(),
        )

    def summary(self) -> str:
        """Return the settings, one on each line."""
        return "\n".join(f"{name}: {value}" for name, value in self._settings.items())

    # Switches that are only remembered.

    switch_ir_optim, ir_optim = _switch("ir_optim"), _getter("ir_optim")
    enable_new_ir, new_ir_enabled = _switch("new_ir"), _getter("new_ir")
    switch_use_feed_fetch_ops, use_feed_fetch_ops_enabled = _switch("feed_fetch_ops"), _getter("feed_fetch_ops")
    switch_specify_input_names, specify_input_name = _switch("specify_input_names"), _getter("specify_input_names")
    disable_glog_info, glog_info_disabled = _setter("glog_info_disabled", True), _getter("glog_info_disabled")
    enable_onednn = enable_mkldnn = _setter("onednn", True)
    disable_onednn = disable_mkldnn = _setter("onednn", False)
    onednn_enabled = mkldnn_enabled = _getter("onednn")
    onednn_int8_enabled = mkldnn_int8_enabled = _getter("onednn_int8")
    enable_memory_optim = _switch("memory_optim")
    enable_new_executor = _switch("new_executor")
    use_optimized_model = _switch("use_optimized_model")
    enable_low_precision_io = _switch("low_precision_io")
    disable_onednn_fc_passes = disable_mkldnn_fc_passes = _setter("onednn_fc_passes", False)
    enable_cinn = _setter("cinn", True)
    enable_profile = _setter("profile", True)
    enable_ort_optimization = _setter("ort_optimization", True)
    exp_enable_use_cutlass = _setter("cutlass", True)

    def enable_mkldnn_int8(self, mkldnn_int8_enabled_op_types: Iterable[str] = ()) -> None:
        self._settings["onednn_int8"] = True

    def enable_onednn_int8(self, onednn_int8_enabled_op_types: Iterable[str] = ()) -> None:
        self._settings["onednn_int8"] = True

    def set_onednn_cache_capacity(self, capacity: int = 0) -> None:
        self._settings["onednn_cache_capacity"] = capacity

    set_mkldnn_cache_capacity = set_onednn_cache_capacity

    def set_optimization_level(self, opt_level: int = 2) -> None:
        self._settings["optimization_level"] = opt_level

    def set_optim_cache_dir(self, path: PathLike, /) -> None:
        self._settings["optim_cache_dir"] = os.fspath(path)

    def enable_save_optim_model(self, save_optimized_model: bool = False) -> None:
        self._settings["save_optimized_model"] = save_optimized_model

    def switch_ir_debug(self, x: bool = True, passes: list[str] = []) -> None:
        self._settings["ir_debug"] = x

    def enable_custom_passes(self, passes: list[str] = [], custom_pass_only: bool = False) -> None:
        self._passes.set_passes([*self._passes.all_passes(), *passes])

    def pass_builder(self) -> PassBuilder:
        return self._passes

    def delete_pass(self, name: str, /) -> None:
        self._passes.delete_pass(name)

    def set_onednn_op(self, names: Iterable[str], /) -> None:
        """Has no effect."""

    set_mkldnn_op = set_bfloat16_op = set_onednn_op
    exp_disable_mixed_precision_ops = exp_enable_mixed_precision_ops = exp_disable_tensorrt_ops = set_onednn_op

    def set_trt_dynamic_shape_info(
        self,
        min_input_shape: dict[str, list[int]] = {},
        max_input_shape: dict[str, list[int]] = {},
        optim_input_shape: dict[str, list[int]] = {},
        disable_trt_plugin_fp16: bool = False,
    ) -> None:
        """Has no effect: every input shape works."""

    def enable_tuned_tensorrt_dynamic_shape(
        self, shape_range_info_path: str = "", allow_build_at_runtime: bool = True
    ) -> None:
        """Has no effect: every input shape works."""

    # Other devices and engines.

    def enable_use_gpu(
        self, memory_pool_init_size_mb: int, device_id: int = 0, precision_mode: PrecisionType = PrecisionType.Float32
    ) -> None:
        """Run on a GPU, in the model's own precision. Its memory pool grows as needed.

        Clients ask for a GPU by default, so without the `cuda` extra this only warns, as a CPU build of Paddle does.
        """
        from oarlock.backends.plugins import has_cuda

        if not has_cuda():
            warnings.warn('the model runs on the CPU: for a GPU, pip install ".[cuda]"', stacklevel=2)
            return
        self._settings.update(place=CUDAPlace(device_id), pool_size=memory_pool_init_size_mb)

    def disable_gpu(self) -> None:
        """Take back `enable_use_gpu`."""
        if self.use_gpu():
            self._settings["place"] = CPUPlace()

    def disable_onnxruntime(self) -> None:
        """ONNX Runtime is never used."""

    def use_gpu(self) -> bool:
        return bool(self._settings["place"].is_gpu_place())

    def use_xpu(self) -> bool:
        return bool(self._settings["place"].is_xpu_place())

    def tensorrt_engine_enabled(self) -> bool:
        return False

    onnxruntime_enabled = openvino_engine_enabled = tensorrt_engine_enabled
    shape_range_info_collected = tuned_tensorrt_dynamic_shape = tensorrt_dynamic_shape_enabled = onnxruntime_enabled

    def gpu_device_id(self) -> int:
        return int(self._settings["place"].get_device_id())

    xpu_device_id = gpu_device_id

    def memory_pool_init_size_mb(self) -> int:
        return int(self._settings["pool_size"])

    def fraction_of_gpu_memory_for_pool(self) -> float:
        return 0.0

    def shape_range_info_path(self) -> str:
        return ""

    def collect_shape_range_info(self, path: PathLike, /) -> None:
        _refuse("TensorRT, for which shape ranges are collected")

    def enable_tensorrt_engine(
        self,
        workspace_size: int = 1 << 30,
        max_batch_size: int = 1,
        min_subgraph_size: int = 3,
        precision_mode: PrecisionType = PrecisionType.Float32,
        use_static: bool = False,
        use_calib_mode: bool = True,
        use_cuda_graph: bool = False,
    ) -> None:
        _refuse("TensorRT")

    def enable_xpu(
        self,
        l3_size: int = 1 << 24,
        l3_locked: bool = False,
        conv_autotune: bool = False,
        conv_autotune_file: str = "",
        transformer_encoder_precision: str = "int16",
        transformer_encoder_adaptive_seqlen: bool = False,
        enable_multi_stream: bool = False,
    ) -> None:
        """Run on the plug-in named xpu. The settings have no effect."""
        self.set_xpu_device_id(self.xpu_device_id())

    def set_xpu_device_id(self, device_id: int = 0) -> None:
        self._settings["place"] = XPUPlace(device_id)

    def enable_custom_device(
        self, device_type: str, device_id: int = 0, precision: PrecisionType = PrecisionType.Float32
    ) -> None:
        """Run on a plug-in's device, in the model's own precision."""
        self._settings["place"] = CustomPlace(device_type, device_id)
