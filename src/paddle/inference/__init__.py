"""Runs exported models."""

from paddle.inference.config import Config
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
    "create_predictor",
    "get_num_bytes_of_data_type",
    "get_trt_compile_version",
    "get_trt_runtime_version",
    "get_version",
]


def get_version() -> str:
    """Return the version of Paddle's API, and Oarlock's own."""
    import oarlock
    import paddle

    return f"version: {paddle.__version__}\noarlock: {oarlock.__version__}\n"


def get_trt_compile_version() -> tuple[int, int, int]:
    """Return zeros: there is no TensorRT."""
    return 0, 0, 0


get_trt_runtime_version = get_trt_compile_version
