"""Builds and loads operators that are written in C++."""

from paddle._lazy import lazy_names
from paddle.utils.cpp_extension import cpp_extension, extension_utils
from paddle.utils.cpp_extension.cpp_extension import CUDA_HOME, CppExtension, load, setup
from paddle.utils.cpp_extension.extension_utils import (
    get_build_directory,
    load_op_meta_info_and_register_op,
    parse_op_info,
)

__all__ = ["CppExtension", "get_build_directory", "load", "setup"]
__getattr__ = lazy_names(__name__, {"utils.cpp_extension.packaging": "BuildExtension"})
