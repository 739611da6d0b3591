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
        "base.places": "CPUPlace CUDAPinnedPlace CUDAPlace CustomPlace IPUPlace XPUPinnedPlace XPUPlace "
        "cpu_places cuda_pinned_places cuda_places xpu_places",
        "nn": "initializer",
        "nn.initializer": "set_global_initializer",
        "utils": "unique_name",
    },
)
