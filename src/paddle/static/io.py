"""Storing, under the module name that libraries import."""

from paddle._lazy import lazy_names

__getattr__ = lazy_names(
    __name__,
    {
        "static": "deserialize_persistables deserialize_program is_belong_to_optimizer is_parameter is_persistable "
        "load load_from_file load_inference_model load_program_state normalize_program save save_inference_model "
        "save_to_file serialize_persistables serialize_program set_program_state"
    },
)
