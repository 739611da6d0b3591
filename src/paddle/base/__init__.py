"""The lower-level names that libraries reach for."""

from paddle._lazy import lazy_names

__getattr__ = lazy_names(
    __name__,
    {
        "base.builds": "is_compiled_with_cinn is_compiled_with_cuda is_compiled_with_rocm is_compiled_with_xpu "
        "require_version",
        "base.flags": "get_flags set_flags",
        "base.modes": "in_dygraph_mode=in_dynamic_mode in_dynamic_or_pir_mode in_pir_mode",
        "base.param_attr": "ParamAttr",
        "base.patching": "monkey_patch_tensor monkey_patch_variable process_type_promotion",
        "base.places": "CPUPlace CUDAPinnedPlace CUDAPlace CustomPlace IPUPlace XPUPinnedPlace XPUPlace "
        "cpu_places cuda_pinned_places cuda_places xpu_places",
        "static": "BuildStrategy CompiledProgram ExecutionStrategy Executor Program Scope Variable WeightNormParamAttr "
        "append_backward default_main_program default_startup_program device_guard global_scope gradients "
        "name_scope program_guard scope_guard",
        "device.ipu": "IpuCompiledProgram IpuStrategy ipu_shard_guard set_ipu_shard",
        "static.datasets": "DataFeedDesc DatasetFactory InMemoryDataset QueueDataset",
        "static.feeding": "DataFeeder create_lod_tensor create_random_int_lodtensor",
        "static.mode": "disable_dygraph=enable_static disable_imperative=enable_static "
        "enable_dygraph=disable_static enable_imperative=disable_static",
        "static.pipelines": "DistMultiTrainer HeterPipelineTrainer HeterXpuTrainer PipelineTrainer",
        "static.scope": "DenseTensor DenseTensorArray LoDTensor=DenseTensor LoDTensorArray=DenseTensorArray "
        "Tensor=DenseTensor",
        "static.trainers": "MultiTrainer TrainerDesc",
        "nn": "initializer",
        "nn.initializer": "set_global_initializer",
        "utils": "unique_name",
    },
)
