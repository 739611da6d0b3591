"""Static Programs: build a graph first, and run it with an Executor."""

from paddle._lazy import lazy_names
from paddle.static.input_spec import InputSpec

__getattr__ = lazy_names(
    __name__,
    {
        "base.parameters": "Parameter create_parameter",
        "base.places": "cpu_places cuda_places xpu_places",
        "device.ipu": "IpuCompiledProgram IpuStrategy ipu_shard_guard set_ipu_shard",
        "static.executor": "BuildStrategy CompiledProgram ExecutionStrategy Executor",
        "static.inference_models": "deserialize_persistables deserialize_program load_inference_model "
        "normalize_program save_inference_model serialize_persistables serialize_program",
        "static.metrics": "accuracy auc ctr_metric_bundle",
        "static.mode": "Value=Variable Variable WeightNormParamAttr create_global_var data default_main_program "
        "default_startup_program device_guard name_scope program_guard setitem",
        "static.nn.control_flow": "Print py_func",
        "static.program": "Operator=Operation Program is_belong_to_optimizer is_parameter is_persistable",
        "static.scope": "Scope global_scope scope_guard",
        "static.storing": "load load_from_file load_program_state save save_to_file set_program_state",
        "static.training": "ExponentialMovingAverage append_backward gradients",
    },
)
