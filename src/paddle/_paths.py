"""Module paths of Paddle's that only repeat names which live elsewhere here. They are made when imported."""

from __future__ import annotations

import contextlib
import importlib
import importlib.machinery
import os
import sys
import types
from typing import Any

# A path under `paddle`, and the modules in which its names are looked up, in order.
PATHS = {
    "base.dygraph.base": "base.dygraph autograd base",
    "base.initializer": "nn.initializer",
    "base.io": "static.io",
    "base.libpaddle": "base.core",
    "base.reader": "io",
    "base.unique_name": "utils.unique_name",
    "common_ops_import": "base.data_feeder base.layer_helper base.framework base",
    "dataset": "",
    "dataset.common": "utils.download",
    "distributed.communication.group": "distributed.collective",
    "distributed.communication.reduce": "distributed.communication.tensors",
    "distributed.fleet.meta_parallel": "base.random_states",
    "distributed.fleet.utils.log_util": "base.log_helper",
    **{f"distribution.{name}": "distribution" for name in ("categorical", "distribution", "kl", "normal", "uniform")},
    "framework.core": "base.core",
    "framework.dtype": "tensor",
    "framework.framework": "framework",
    "framework.random": "tensor.random tensor",
    "hapi.dynamic_flops": "hapi",
    "incubate.nn.layer.fused_dropout_add": "incubate.nn.layer",
    "incubate.nn.layer.fused_linear": "incubate.nn.layer",
    "jit.dy2static": "jit",
    "jit.dy2static.program_translator": "jit",
    "jit.translated_layer": "jit",
    "metric.metrics": "metric",
    "nn.loss": "nn.layer.loss",
    "static.input": "static",
    "tensor.ops": "tensor",
    "utils.lazy_import": "utils.helpers",
    **{f"nn.initializer.{name}": "nn.initializer" for name in ("assign", "kaiming", "normal", "uniform", "xavier")},
    **{f"nn.utils.{name}_hook": "nn.utils" for name in ("spectral_norm", "weight_norm")},
    **{
        f"optimizer.{name}": "optimizer"
        for name in ("adadelta", "adagrad", "adam", "adamax", "adamw", "lamb", "momentum", "rmsprop", "sgd")
    },
    **{f"vision.models.{name}": "vision.models" for name in ("lenet", "mobilenetv1", "mobilenetv2", "mobilenetv3")},
    "vision.models.vgg": "vision.models",
}

# Libraries import and subclass these whether or not they use them. So they can be imported, and refuse to be used.
_FLEET, _PARALLEL = "distributed.fleet", "tensor parallelism and sharding"
_SHARDERS = "DygraphShardingOptimizer DygraphShardingOptimizerV2 HybridParallelOptimizer"
_LAYERS = """ColumnParallelLinear LayerDesc ParallelCrossEntropy PipelineLayer PipelineParallel RowParallelLinear
SharedLayerDesc TensorParallel VocabParallelEmbedding"""
_EXTENSIONS = """BuildExtension CppExtension CUDAExtension load load_op_meta_info_and_register_op setup _jit_compile
_import_module_from_library"""
REFUSED = {
    f"{_FLEET}.meta_optimizers.dygraph_optimizer.dygraph_sharding_optimizer": (_PARALLEL, _SHARDERS),
    f"{_FLEET}.meta_optimizers.dygraph_optimizer.hybrid_parallel_optimizer": (_PARALLEL, _SHARDERS),
    f"{_FLEET}.meta_optimizers.dygraph_optimizer": (_PARALLEL, _SHARDERS),
    f"{_FLEET}.meta_optimizers": (_PARALLEL, ""),
    f"{_FLEET}.meta_parallel.sharding.group_sharded_optimizer_stage2": (_PARALLEL, "GroupShardedOptimizerStage2"),
    f"{_FLEET}.meta_parallel.sharding": (_PARALLEL, ""),
    f"{_FLEET}.meta_parallel.parallel_layers": (_PARALLEL, _LAYERS),
    f"{_FLEET}.meta_parallel": (_PARALLEL, _LAYERS),
    f"{_FLEET}.layers.mpu.mp_ops": (_PARALLEL, "_c_concat _c_identity _c_split _mp_allreduce"),
    f"{_FLEET}.layers.mpu.mp_layers": (_PARALLEL, _LAYERS),
    "incubate.tensor.manipulation": ("offloading", "create_async_load"),
    "incubate.tensor": ("offloading", ""),
    f"{_FLEET}.layers.mpu": (_PARALLEL, ""),
    f"{_FLEET}.layers": (_PARALLEL, ""),
    "nn.quant": ("quantisation", "llm_int8_linear weight_dequantize weight_only_linear weight_quantize"),
    "nn.quant.format": ("quantisation", "ConvertibleQuantedLayer"),
    "distributed.communication.reduce": (_PARALLEL, "_get_reduce_op"),
    f"{_FLEET}.model": (_PARALLEL, "PipelineParallel"),
    f"{_FLEET}.utils.sequence_parallel_utils": (
        _PARALLEL,
        "AllGatherOp ColumnSequenceParallelLinear GatherOp ReduceScatterOp RowSequenceParallelLinear ScatterOp "
        "mark_as_sequence_parallel_parameter register_sequence_parallel_allreduce_hooks all_gather scatter",
    ),
    **{
        f"utils.cpp_extension{part}": ("C++ extensions", _EXTENSIONS)
        for part in ("", ".cpp_extension", ".extension_utils")
    },
}
_ALL = PATHS.keys() | REFUSED.keys()
_VALUES = {"utils.cpp_extension.cpp_extension": {"CUDA_HOME": None}}


class Refused:
    """A class or function that Oarlock does not have."""

    refusal: str

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError(cls.refusal)


class _Function(types.ModuleType):
    """Importing a module replaces a function of the same name in its package, so the module stands in for it."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return getattr(self, self.__name__.rpartition(".")[2])(*args, **kwargs)


def _import_setuptools() -> None:
    """Libraries count on Paddle to have imported it. After pip, it imports only with the standard distutils."""
    from unittest import mock

    with mock.patch.dict(os.environ, SETUPTOOLS_USE_DISTUTILS="stdlib"), contextlib.suppress(ImportError):
        importlib.import_module("setuptools")


class _Finder:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> importlib.machinery.ModuleSpec | None:
        if name.startswith("paddle.") and name.removeprefix("paddle.") in _ALL:
            return importlib.machinery.ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> types.ModuleType | None:
        package, _, name = spec.name.rpartition(".")
        return _Function(spec.name) if callable(vars(sys.modules[package]).get(name)) else None

    def exec_module(self, module: types.ModuleType) -> None:
        path = module.__name__.removeprefix("paddle.")
        if path == "utils.cpp_extension" and "pip" in sys.modules and sys.version_info < (3, 12):
            _import_setuptools()

        def find(name: str) -> Any:
            if f"{path}.{name}" in _ALL:
                return importlib.import_module(f"paddle.{path}.{name}")
            for home in PATHS.get(path, "").split():
                source = importlib.import_module(f"paddle.{home}")
                if hasattr(source, name) and (name == "__all__" or not name.startswith("__")):
                    return getattr(source, name)
            raise AttributeError(f"Oarlock does not provide paddle.{path}.{name}")

        vars(module).update(_VALUES.get(path, {}), __getattr__=find)
        feature, names = REFUSED.get(path, ("", ""))
        for name in names.split():
            refusal = f"paddle.{path}.{name} belongs to {feature}, which Oarlock does not support"
            setattr(module, name, type(name, (Refused,), {"refusal": refusal}))


def install() -> None:
    sys.meta_path.append(_Finder())
