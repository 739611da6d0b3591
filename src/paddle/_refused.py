"""Names of Paddle's that can be imported, and raise when they are used."""

from __future__ import annotations

from typing import Any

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
    "sparse": ("sparse tensors", "coalesce matmul sparse_coo_tensor sparse_csr_tensor transpose"),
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


class Refused:
    """A class or function that Oarlock does not have."""

    refusal: str

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError(cls.refusal)
