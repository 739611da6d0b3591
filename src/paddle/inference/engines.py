"""The settings of `Config` for other vendors' engines.

TensorRT can't be switched on, so what tunes it is only remembered, and the questions about it are answered with no.
The settings for IPUs and XPUs are remembered too; the plug-ins of those names choose for themselves.
"""

from __future__ import annotations

import os
import types
from collections.abc import Iterable
from typing import Any

from paddle.base.places import IPUPlace
from paddle.inference.kinds import PrecisionType


class XpuConfig(types.SimpleNamespace):
    """The `device_id` of an XPU. Any other attribute can be set, and has no effect."""

    device_id = 0


class EngineSettings:
    _settings: dict[str, Any]

    def tensorrt_dla_enabled(self) -> bool:
        return False

    tensorrt_explicit_quantization_enabled = tensorrt_inspector_enabled = tensorrt_dla_enabled
    tensorrt_varseqlen_enabled = trt_allow_build_at_runtime = tensorrt_dla_enabled

    def tensorrt_precision_mode(self) -> PrecisionType:
        return PrecisionType.Float32

    def tensorrt_optimization_level(self) -> int:
        return int(self._settings.get("tensorrt_optimization_level", 3))

    def set_tensorrt_optimization_level(self, level: int, /) -> None:
        self._settings["tensorrt_optimization_level"] = level

    def enable_tensorrt_dla(self, dla_core: int = 0) -> None:
        self._settings["tensorrt_dla_core"] = dla_core

    def enable_tensorrt_explicit_quantization(self) -> None:
        self._settings["tensorrt_explicit_quantization"] = True

    def enable_tensorrt_varseqlen(self) -> None:
        self._settings["tensorrt_varseqlen"] = True

    def enable_tensorrt_inspector(self, inspector_serialize: bool = False) -> None:
        self._settings["tensorrt_inspector_serialize"] = inspector_serialize

    def enable_tensorrt_memory_optim(self, engine_memory_sharing: bool = True, sharing_identifier: int = 0) -> None:
        self._settings["tensorrt_memory_sharing"] = engine_memory_sharing, sharing_identifier

    def exp_disable_tensorrt_dynamic_shape_ops(self, disabled: bool, /) -> None:
        self._settings["tensorrt_without_dynamic_shapes"] = disabled

    def exp_disable_tensorrt_subgraph(self, names: Iterable[str], /) -> None:
        self._settings["tensorrt_left_out"] = list(names)

    def exp_specify_tensorrt_subgraph_precision(self, half: Any, int8: Any, bfloat16: Any, /) -> None:
        self._settings["tensorrt_precisions"] = half, int8, bfloat16

    def mark_trt_engine_outputs(self, output_tensor_names: list[str] = []) -> None:
        self._settings["tensorrt_outputs"] = list(output_tensor_names)

    def exp_sparse_conv_using_buffer(self, kernels: list[list[int]], strides: list[list[int]]) -> None:
        self._settings["sparse_conv_buffer"] = kernels, strides

    def xpu_config(self) -> XpuConfig:
        return self._settings.get("xpu") or XpuConfig()

    def set_xpu_config(self, config: XpuConfig, /) -> None:
        self._settings["xpu"] = config
        if self._settings["place"].is_xpu_place():
            self._settings["place"] = type(self._settings["place"])(config.device_id)

    def enable_ipu(
        self,
        ipu_device_num: int = 1,
        ipu_micro_batch_size: int = 1,
        ipu_enable_pipelining: bool = False,
        ipu_batches_per_step: int = 1,
    ) -> None:
        """Run on the plug-in named ipu."""
        self._settings["place"] = IPUPlace()
        self._settings["ipu"] = ipu_device_num, ipu_micro_batch_size, ipu_enable_pipelining, ipu_batches_per_step

    def set_ipu_config(
        self,
        ipu_enable_fp16: bool = False,
        ipu_replica_num: int = 1,
        ipu_available_memory_proportion: float = 1.0,
        ipu_enable_half_partial: bool = False,
        ipu_enable_model_runtime_executor: bool = False,
    ) -> None:
        self._settings["ipu_precision"] = ipu_enable_fp16, ipu_enable_half_partial
        self._settings["ipu_runtime"] = (
            ipu_replica_num,
            ipu_available_memory_proportion,
            ipu_enable_model_runtime_executor,
        )

    def set_ipu_custom_info(
        self, ipu_custom_ops_info: list[list[str]] = [], ipu_custom_patterns: dict[str, bool] = {}
    ) -> None:
        self._settings["ipu_custom"] = ipu_custom_ops_info, ipu_custom_patterns

    def load_ipu_config(self, config_path: str) -> None:
        self._settings["ipu_config_file"] = os.fspath(config_path)


class InternalUtils:
    """Hints for TensorRT and for Paddle's passes, which are only remembered."""

    @staticmethod
    def disable_tensorrt_half_ops(config: EngineSettings, names: Iterable[str], /) -> None:
        config._settings["tensorrt_kept_wide"] = list(names)

    @staticmethod
    def set_transformer_maskid(config: EngineSettings, name: str, /) -> None:
        config._settings["transformer_mask"] = name

    @staticmethod
    def set_transformer_posid(config: EngineSettings, name: str, /) -> None:
        config._settings["transformer_positions"] = name
