"""The lower-level names that libraries reach for."""

from paddle._lazy import lazy_names

__getattr__ = lazy_names(
    __name__,
    {
        "base.param_attr": "ParamAttr",
        "base.places": "CPUPlace CUDAPinnedPlace CUDAPlace CustomPlace IPUPlace XPUPinnedPlace XPUPlace cpu_places",
        "nn.initializer": "set_global_initializer",
        "utils": "unique_name",
    },
)
