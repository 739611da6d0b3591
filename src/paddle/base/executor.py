"""Executors and scopes, under the module name that libraries import."""

from paddle._lazy import lazy_names

__getattr__ = lazy_names(
    __name__, {"static": "Executor Scope global_scope scope_guard", "static.trainers": "FetchHandler"}
)
