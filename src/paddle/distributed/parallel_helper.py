"""What libraries ask before they call `init_parallel_env`."""

from paddle._lazy import lazy_names

__getattr__ = lazy_names(__name__, {"distributed.collective": "_is_parallel_ctx_initialized=is_initialized"})
