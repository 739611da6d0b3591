"""Paddle's enumeration of the kinds of variable."""

from oarlock.core import dtypes


class VarDesc:
    class VarType:
        """The kinds of variable. The element types among them are `paddle.float32` and its like."""

        BOOL, UINT8, INT8 = dtypes.bool_, dtypes.uint8, dtypes.int8
        INT16, INT32, INT64 = dtypes.int16, dtypes.int32, dtypes.int64
        UINT16, UINT32, UINT64 = dtypes.uint16, dtypes.uint32, dtypes.uint64
        FP16, BF16, FP32, FP64 = dtypes.float16, dtypes.bfloat16, dtypes.float32, dtypes.float64
        FP8_E4M3FN, FP8_E5M2 = dtypes.float8_e4m3fn, dtypes.float8_e5m2
        COMPLEX64, COMPLEX128 = dtypes.complex64, dtypes.complex128
        DENSE_TENSOR = LOD_TENSOR = 7
        DENSE_TENSOR_ARRAY = LOD_TENSOR_ARRAY = 13
        SELECTED_ROWS, FEED_MINIBATCH, FETCH_LIST, STEP_SCOPES, PLACE_LIST, READER, RAW = 8, 9, 10, 11, 14, 15, 17
        STRING, STRINGS, VOCAB, SPARSE_COO = 25, 26, 27, 30
