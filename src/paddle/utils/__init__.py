"""Helpers for libraries: names, downloads, versions and nests."""

from paddle._lazy import lazy_names

__getattr__ = lazy_names(
    __name__,
    {
        "base.builds": "require_version",
        "utils.helpers": "deprecated try_import",
        "utils.self_check": "run_check",
        "utils.layers_utils": "assert_same_structure convert_to_list flatten is_sequence map_structure "
        "pack_sequence_as to_sequence",
    },
)
