"""Names from across the package, where libraries look for them."""

from paddle._lazy import lazy_names

__getattr__ = lazy_names(
    __name__,
    {
        "autograd": "grad no_grad",
        "base": "CPUPlace CUDAPinnedPlace CUDAPlace CustomPlace IPUPlace ParamAttr XPUPinnedPlace XPUPlace "
        "core get_flags set_flags",
        "base.framework": "EagerParamBase Parameter convert_np_dtype_to_dtype_ dygraph_only in_dynamic_mode "
        "in_dynamic_or_pir_mode in_pir_mode use_pir_api _current_expected_place _global_flags "
        "_get_paddle_place _current_expected_place_=_current_expected_place",
        "base.dygraph": "base",
        "base.layer_helper": "LayerHelper",
        "static": "Program Variable",
        "static.mode": "disable_static enable_static",
        "static.program": "Block",
        "framework.io": "async_save clear_async_save_task_queue load save",
        "tensor": "get_default_dtype seed set_default_dtype",
    },
)
