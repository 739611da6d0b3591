"""Names of Paddle's that can be imported, and raise when they are used.

Libraries import and subclass these whether or not they use them.
"""

from __future__ import annotations

from typing import Any

_FLEET, _DCP = "distributed.fleet", "distributed.flex_checkpoint.dcp"
_AUTOMATIC, _SERVERS = "automatic parallelism", "parameter servers"
_INTERNAL = "the inner workings of PaddlePaddle's parallel training"
_FUSED = "fused GPU kernels for serving and for mixtures of experts"
_SHARDERS = ("sharding by cutting parameters", "DygraphShardingOptimizerV2")
_SCHEDULES = (
    "pipelines other than one-forward-one-backward",
    "LayerSpec LocalSharedLayerDesc NoPipelineParallel ScheduleChunk ScheduleNode build_spec_layer",
)

# A path under `paddle`, the feature that it lacks, and the names of that feature.
REFUSED = {
    "distributed": (
        f"{_AUTOMATIC}, or {_SERVERS}",
        """ColWiseParallel ContextParallel ConvParallel CountFilterEntry DistAttr DistModel LocalLayer Partial Placement
        PrepareContextParallel PrepareLayerInput PrepareLayerOutput ProbabilityEntry ProcessMesh ReduceType Replicate
        RowWiseParallel SequenceParallelBegin SequenceParallelDisable SequenceParallelEnable SequenceParallelEnd Shard
        ShardingStage1 ShardingStage2 ShardingStage3 ShowClickEntry SplitPoint Strategy dtensor_from_fn get_mesh
        gloo_barrier gloo_init_parallel_env gloo_release io local_map parallelize ps reshard set_mesh shard_dataloader
        shard_layer shard_optimizer shard_scaler shard_tensor split to_distributed to_static
        unshard_dtensor""",
    ),
    "distributed.auto_parallel._utils": (_AUTOMATIC, "_patch_grads_for_step"),
    "distributed.auto_parallel.intermediate.parallelize": (_AUTOMATIC, "parallelize_model parallelize_optimizer"),
    "distributed.auto_parallel.local_layer": (_AUTOMATIC, "LocalLayer"),
    "distributed.auto_parallel.ring_attention": (_AUTOMATIC, "shard_seq_load_balance"),
    "distributed.communication.batch_isend_irecv": (_INTERNAL, "_coalescing_manager"),
    "distributed.communication.reduce": (_INTERNAL, "_get_reduce_op"),
    "distributed.fsdp.fully_shard": (_AUTOMATIC, "fully_shard"),
    _FLEET: (
        f"{_AUTOMATIC}, or {_SERVERS}",
        """auto
        init_server run_server server_endpoints server_index server_num""",
    ),
    f"{_FLEET}.base.topology": ("expert parallelism", "EPHybridCommunicateGroup"),
    f"{_FLEET}.meta_optimizers.dygraph_optimizer": _SHARDERS,
    f"{_FLEET}.meta_optimizers.dygraph_optimizer.dygraph_sharding_optimizer": _SHARDERS,
    f"{_FLEET}.meta_parallel": _SCHEDULES,
    f"{_FLEET}.meta_parallel.parallel_layers": _SCHEDULES,
    f"{_FLEET}.meta_parallel.zero_bubble_utils": (_SCHEDULES[0], "WeightGradStore"),
    f"{_FLEET}.recompute.recompute": (_INTERNAL, "check_recompute_necessary switch_rng_state_tracker"),
    f"{_FLEET}.utils.mix_precision_utils": (
        "float32 gradients of narrow parameters (amp_master_grad)",
        "MixPrecisionLayer MixPrecisionOptimizer MixPrecisionScaler",
    ),
    f"{_FLEET}.utils.timer_helper": (_INTERNAL, "_GPUEventTimer set_timers"),
    f"{_DCP}.load_state_dict": (_INTERNAL, "_load_state_dict get_rank_to_read_files"),
    f"{_DCP}.save_state_dict": (_INTERNAL, "dedup_key_in_dict"),
    f"{_DCP}.utils": (_INTERNAL, "merge_state_dict_metadata"),
    "incubate.fp8": (_FUSED, "deep_gemm"),
    "incubate.multiprocessing": ("sharing tensors through queues", "Process Queue get_context"),
    "incubate.nn.functional": (
        _FUSED,
        """block_multihead_attention build_src_rank_and_local_expert_id cal_aux_loss expand_modality_expert_id
        int_bincount masked_multihead_attention moe_combine moe_gate_dispatch moe_gate_dispatch_partial_nosoftmaxtopk
        moe_gate_dispatch_permute""",
    ),
    "incubate.nn.memory_efficient_attention": (_FUSED, "BlockDiagonalCausalMask memory_efficient_attention"),
    "incubate.tensor.manipulation": ("offloading", "async_offload async_offload_with_offset create_async_load"),
    "quantization": (
        "the older quantisers: use QAT, PTQ or `oarlock quantize`",
        """AbsmaxQuantizer BaseQuantizer HistQuantizer ImperativePTQ ImperativeQuantAware KLQuantizer PTQConfig
        PTQRegistry PerChannelAbsmaxQuantizer""",
    ),
    "nn.quant.quantized_linear": ("quantisation on GPUs", "_get_arch_info"),
    "optimizer.fusion_utils": ("offloading", "FusionStorageHelper _share_tensor_ipc_meta"),
    "utils.cpp_extension": ("CUDA extensions", "CUDAExtension"),
    "utils.cpp_extension.cpp_extension": ("CUDA extensions", "CUDAExtension"),
    "utils.cpp_extension.extension_utils": ("builds by a generated script (call load or setup)", "_jit_compile"),
}


class Refused:
    """A class or function that Oarlock does not have. It has no metaclass, since libraries mix it with theirs."""

    refusal: str

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError(cls.refusal)

    @classmethod
    def apply(cls, *args: Any, **kwargs: Any) -> Any:
        """How a `PyLayer` is called."""
        raise NotImplementedError(cls.refusal)
