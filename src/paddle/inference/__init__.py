"""Runs exported models."""

from paddle._lazy import lazy_names
from paddle.inference.config import Config
from paddle.inference.engines import InternalUtils, XpuConfig
from paddle.inference.kinds import DataType, PlaceType, PrecisionType, get_num_bytes_of_data_type
from paddle.inference.predictor import Predictor, PredictorPool, Tensor, create_predictor

__all__ = [
    "Config",
    "DataType",
    "PlaceType",
    "PrecisionType",
    "Predictor",
    "PredictorPool",
    "Tensor",
    "XpuConfig",
    "create_predictor",
    "get_num_bytes_of_data_type",
    "get_trt_compile_version",
    "get_trt_runtime_version",
    "get_version",
]
__getattr__ = lazy_names(__name__, {"inference.precision": "convert_to_mixed_precision"})


def get_version() -> str:
    """Return the version of Paddle's API, and Oarlock's own."""
    import oarlock
    import paddle

    return f"version: {paddle.__version__}\noarlock: {oarlock.__version__}\n"


def get_trt_compile_version() -> tuple[int, int, int]:
    """Return zeros: there is no TensorRT."""
    return 0, 0, 0


get_trt_runtime_version = get_trt_compile_version
