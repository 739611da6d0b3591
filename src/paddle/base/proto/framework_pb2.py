"""The messages of a `.pdmodel` under Paddle's names, for tools that inspect or edit one."""

from __future__ import annotations

from google.protobuf.internal import builder

from oarlock.formats.protobufs import described

_ATTR_TYPES = """INT FLOAT STRING INTS FLOATS STRINGS BOOLEAN BOOLEANS BLOCK LONG BLOCKS LONGS FLOAT64S VAR VARS FLOAT64
SCALAR SCALARS"""
_VAR_TYPES = """BOOL INT16 INT32 INT64 FP16 FP32 FP64 DENSE_TENSOR SELECTED_ROWS FEED_MINIBATCH FETCH_LIST STEP_SCOPES
LOD_RANK_TABLE DENSE_TENSOR_ARRAY PLACE_LIST READER - RAW TUPLE SIZE_T UINT8 INT8 BF16 COMPLEX64 COMPLEX128 STRING
STRINGS VOCAB FEED_LIST PSTRING SPARSE_COO SPARSE_CSR FP8_E4M3FN FP8_E5M2 - - UINT16 UINT32 UINT64"""
_TENSOR = "VarType.TensorDesc"
_HOLDER = f"tensor:{_TENSOR}! legacy_lod_level:int32"

DESCRIPTOR = described(
    "paddle.framework.proto",
    {
        "ProgramDesc": "blocks:BlockDesc* - - version:Version op_version_map:OpVersionMap",
        "Version": "version:int64",
        "OpVersion": "version:int32!",
        "OpVersionMap": "pair:OpVersionMap.OpVersionPair*",
        "OpVersionMap.OpVersionPair": "op_name:string! op_version:OpVersion!",
        "BlockDesc": "idx:int32! parent_idx:int32! vars:VarDesc* ops:OpDesc* forward_block_idx:int32=-1",
        "VarDesc": """name:string! type:VarType! persistable:bool need_check_feed:bool is_parameter:bool
            stop_gradient:bool attrs:VarDesc.Attr*""",
        "VarDesc.Attr": "name:string! type:AttrType! i:int32 s:string ints:int32*",
        "VarType": f"""type:VarType.Type! selected_rows:{_TENSOR} dense_tensor:VarType.DenseTensorDesc
            tensor_array:VarType.DenseTensorArrayDesc reader:VarType.ReaderDesc - tuple:VarType.Tuple string:{_TENSOR}
            strings:{_TENSOR} vocab:{_TENSOR} sparse_coo:{_TENSOR} sparse_csr:{_TENSOR}""",
        _TENSOR: "data_type:VarType.Type! dims:int64*",
        "VarType.DenseTensorDesc": _HOLDER,
        "VarType.DenseTensorArrayDesc": _HOLDER,
        "VarType.ReaderDesc": "dense_tensor:VarType.DenseTensorDesc*",
        "VarType.Tuple": "element_type:VarType.Type*",
        "OpDesc": "inputs:OpDesc.Var* outputs:OpDesc.Var* type:string! attrs:OpDesc.Attr* is_target:bool",
        "OpDesc.Var": "parameter:string! arguments:string*",
        "OpDesc.Attr": """name:string! type:AttrType! i:int32 f:float s:string ints:int32* floats:float* strings:string*
            - b:bool bools:bool* block_idx:int32 l:int64 blocks_idx:int32* longs:int64* float64s:double*
            var_name:string vars_name:string* float64:double scalar:Scalar scalars:Scalar*""",
        "Scalar": "type:Scalar.Type! b:bool i:int64 r:double c:Complex",
        "Complex": "r:double! i:double!",
    },
    {"AttrType": _ATTR_TYPES, "VarType.Type": _VAR_TYPES, "Scalar.Type": "- BOOLEAN LONG FLOAT64 COMPLEX128"},
)
builder.BuildTopDescriptorsAndMessages(DESCRIPTOR, __name__, globals())
