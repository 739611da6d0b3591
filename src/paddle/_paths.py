"""Paddle's module paths. Paddle shares its names out among files differently, and programs import from those files.

A path that has no file here is made when it is imported. One that has a file gets the names that the file lacks.
"""

from __future__ import annotations

import importlib
import importlib.machinery
import sys
import types
from typing import Any

from paddle._refused import REFUSED, Refused

_COLLECTIVES = "all_gather all_reduce all_to_all broadcast gather recv reduce reduce_scatter scatter send"

# A package, and Paddle's modules in it whose names the package itself offers.
_PARTS = {
    "amp": "amp_lists",
    "audio.backends": "backend init_backend wave_backend",
    "audio.datasets": "dataset esc50 tess",
    "audio.features": "layers",
    "audio.functional": "functional window",
    "autograd": "autograd saved_tensors_hooks",
    "decomposition": "decomp",
    "device": "cpu",
    "distributed": "communication spawn",
    "distributed.communication": f"{_COLLECTIVES} batch_isend_irecv group",
    "distributed.communication.stream": _COLLECTIVES,
    "distributed.fleet": "base.distributed_strategy base.role_maker base.topology base.util_factory fleet model "
    "optimizer scaler",
    "distributed.launch": "main",
    "distribution": "bernoulli beta binomial categorical cauchy chi2 continuous_bernoulli dirichlet exponential "
    "exponential_family gamma geometric gumbel independent kl laplace lkj_cholesky lognormal multinomial "
    "multivariate_normal normal poisson student_t transformed_distribution uniform",
    "framework": "framework",
    "geometric": "math message_passing message_passing.send_recv reindex sampling sampling.neighbors",
    "hapi": "dynamic_flops",
    "incubate": "operators operators.softmax_mask_fuse operators.softmax_mask_fuse_upper_triangle",
    "incubate.nn.functional": "cal_aux_loss fused_dropout_add fused_layer_norm fused_matmul_bias fused_rms_norm "
    "fused_rms_norm_ext fused_rotary_position_embedding int_bincount swiglu",
    "incubate.nn.layer": "fused_dropout_add fused_linear",
    "incubate.optimizer": "lbfgs lookahead modelaverage pipeline",
    "incubate.autograd": "functional",
    "jit": "api dy2static dy2static.logging_utils dy2static.program_translator translated_layer",
    "metric": "metrics",
    "nn": "modules modules.container modules.module parameter",
    "nn.attention": "sdpa",
    "nn.initializer": "assign bilinear dirac kaiming normal orthogonal uniform xavier",
    "nn.quant.qat": "conv linear",
    "nn.utils": "clip_grad_norm_ clip_grad_value_ spectral_norm_hook transform_parameters weight_norm_hook",
    "optimizer": "adadelta adagrad adam adamax adamw asgd lamb momentum nadam radam rmsprop rprop sgd",
    "profiler": "profiler profiler_statistic utils",
    "quantization": "base_observer ptq qat",
    "quantization.observers": "abs_max groupwise",
    "quantization.quanters": "abs_max",
    "sparse": "multiary",
    "sparse.nn": "layer layer.activation layer.conv layer.norm layer.pooling",
    "sparse.nn.functional": "activation conv pooling transformer",
    "static": "input",
    "static.amp": "fp16_utils",
    "static.nn": "sequence_lod static_pylayer",
    "text": "viterbi_decode",
    "text.datasets": "uci_housing",
    "utils": "deprecated install_check lazy_import",
    "vision.datasets": "cifar flowers mnist voc2012",
    "vision.models": "alexnet densenet googlenet inceptionv3 lenet mobilenetv1 mobilenetv2 mobilenetv3 shufflenetv2 "
    "squeezenet vgg",
}
_FUNCTIONAL = "activation common conv distance extension input loss norm pooling sparse_attention vision"
_LAYERS = "activation common container conv distance layers loss norm pooling rnn transformer vision"
_TENSOR = "array attribute creation einsum linalg logic manipulation math ops random search stat"
_PARALLEL_LAYERS = """layers.mpu layers.mpu.mp_layers layers.mpu.random meta_parallel meta_parallel.parallel_layers
meta_parallel.parallel_layers.pp_layers meta_parallel.parallel_layers.random meta_parallel.pipeline_parallel"""
_LAYER_HOMES = "base.random_states distributed.fleet.mp_layers distributed.fleet.pipeline_layers"
_LAYER_HOMES += " distributed.fleet.pipeline distributed.fleet.wrappers"
_PARALLEL_OPTIMIZERS = """meta_optimizers.dygraph_optimizer meta_optimizers.dygraph_optimizer.dygraph_sharding_optimizer
meta_optimizers.dygraph_optimizer.hybrid_parallel_optimizer meta_parallel.sharding.group_sharded_optimizer_stage2"""
_SHARDED = "group_sharded_stage2 group_sharded_stage3 group_sharded_utils"

# A path under `paddle`, and the modules in which its names are looked up, in order.
PATHS = {
    **{f"{package}.{part}": package for package, parts in _PARTS.items() for part in parts.split()},
    **{f"nn.functional.{part}": "nn.functional tensor framework" for part in _FUNCTIONAL.split()},
    **{f"nn.layer.{part}": "nn nn.initializer framework" for part in _LAYERS.split()},
    **{f"tensor.{part}": "tensor linalg framework" for part in _TENSOR.split()},
    **{f"distributed.fleet.{part}": _LAYER_HOMES for part in _PARALLEL_LAYERS.split()},
    **{f"distributed.fleet.{part}": "distributed.fleet.optimizers" for part in _PARALLEL_OPTIMIZERS.split()},
    **{f"distributed.fleet.meta_parallel.sharding.{part}": "distributed.sharding" for part in _SHARDED.split()},
    "base.compiler": "static",
    "base.data_feeder": "tensor",
    "base.dygraph.base": "base.dygraph autograd base",
    "base.framework": "base device utils.helpers device.ipu",
    "base.initializer": "nn.initializer",
    "base.io": "static.io io",
    "base.libpaddle": "base.core inference",
    "base.libpaddle.pir": "pir static",
    "base.param_attr": "static",
    "base.reader": "io",
    "base.unique_name": "utils.unique_name",
    "batch": "utils.helpers",
    "common_ops_import": "base.data_feeder base.layer_helper base.framework base",
    "dataset.common": "utils.download",
    "distributed.collective": "distributed.fleet.mp_ops",
    "distributed.communication.group": "distributed.communication distributed.collective",
    "distributed.fleet.data_generator.data_generator": "distributed.fleet.data_generator",
    "distributed.fleet.dataset": "static.datasets",
    "distributed.fleet.dataset.dataset": "static.datasets",
    "distributed.fleet.utils.log_util": "base.log_helper",
    "distributed.fleet.layers.mpu.mp_ops": "distributed.fleet.mp_ops",
    "distributed.fleet.recompute": "distributed.fleet.utils",
    "distributed.fleet.recompute.recompute": "distributed.fleet.utils",
    "framework.core": "base.core",
    "framework.dtype": "tensor",
    "framework.io_utils": "static",
    "framework.random": "tensor.random tensor",
    "cuda.amp.autocast_mode": "cuda.amp",
    "incubate.nn.layer.fused_transformer": "incubate.nn.transformer",
    "incubate.nn.functional.fused_transformer": "incubate.nn.blocks",
    "hapi.callbacks": "hapi.dashboards",
    "nn.initializer.lazy_init": "base.parameters",
    "nn.loss": "nn.layer.loss",
    "pir": "static",
    "pir.core": "static",
    "sparse.binary": "sparse",
    "sparse.unary": "sparse",
    "static.nn.common": "static.nn static",
    "static.nn.metric": "static",
    "tensor.creation": "tensor linalg framework static",
}
_ALL = {path.rsplit(".", up)[0] for path in PATHS.keys() | REFUSED.keys() for up in range(path.count(".") + 1)}
_PACKAGES = {path.rpartition(".")[0] for path in _ALL}


class _KeepsFunctions(types.ModuleType):
    """A package with a function and a module of one name. Importing the module would replace the function."""

    def __setattr__(self, name: str, value: Any) -> None:
        if not (isinstance(value, types.ModuleType) and _has_function(self, name)):
            super().__setattr__(name, value)


def _has_function(package: types.ModuleType, name: str) -> bool:
    return callable(getattr(package, name, None))


def _complete(module: types.ModuleType) -> None:
    """Gives a module the names and the modules below it that the tables list."""
    path = module.__name__.removeprefix("paddle.")
    own, is_made = vars(module).get("__getattr__"), "__file__" not in vars(module)

    def find(name: str) -> Any:
        try:
            if own is None:
                raise AttributeError(f"Oarlock does not provide paddle.{path}.{name}")
            return own(name)
        except AttributeError:
            is_below = f"{path}.{name}" in _ALL
            if not name.startswith("__") or (is_made and name == "__all__"):
                for home in PATHS.get(path, "").split():
                    source = importlib.import_module(f"paddle.{home}")
                    if _has_function(source, name) if is_below else hasattr(source, name):
                        return getattr(source, name)
            if is_below:
                return importlib.import_module(f"paddle.{path}.{name}")
            raise

    vars(module).update(__getattr__=find)
    if path in _PACKAGES:
        vars(module).setdefault("__path__", [])
    feature, names = REFUSED.get(path, ("", ""))
    for name in names.split():
        refusal = f"paddle.{path}.{name} belongs to {feature}, which Oarlock does not support"
        vars(module).setdefault(name, type(name, (Refused,), {"refusal": refusal}))


class _FileLoader(importlib.machinery.SourceFileLoader):
    def exec_module(self, module: types.ModuleType) -> None:
        super().exec_module(module)
        _complete(module)


def _file_spec(name: str, path: Any) -> importlib.machinery.ModuleSpec | None:
    """Looks twice: Python takes a signal's `TimeoutError` for a missing file, and would keep an empty module."""
    for _ in range(2):
        spec = importlib.machinery.PathFinder.find_spec(name, path)
        if spec is not None and spec.origin is not None:
            return spec
        for folder in path:
            if sys.path_importer_cache.get(folder) is None:
                sys.path_importer_cache.pop(folder, None)
    return None


class _Finder:
    """Finds the paths of the tables, and loads those that have no file."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> importlib.machinery.ModuleSpec | None:
        if not name.startswith(("paddle.", "oarlock.")):
            return None
        spec = _file_spec(name, path)
        if name.removeprefix("paddle.") not in _ALL:
            return spec
        if spec is None:
            return importlib.machinery.ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]
        if type(spec.loader) is importlib.machinery.SourceFileLoader:
            spec.loader = _FileLoader(name, spec.loader.path)
        return spec

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> None:
        return None

    def exec_module(self, module: types.ModuleType) -> None:
        _complete(module)
        parent, _, name = module.__name__.rpartition(".")
        package = sys.modules[parent]
        if not isinstance(package, _KeepsFunctions) and _has_function(package, name):
            package.__class__ = type("module", (_KeepsFunctions, type(package)), {})


def install() -> None:
    sys.meta_path.insert(0, _Finder())
