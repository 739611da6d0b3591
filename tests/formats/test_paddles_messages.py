"""`paddle.base.proto`, on programs that PaddlePaddle wrote."""

from formats import recorded_exports as recorded

from paddle.base.proto import framework_pb2


def test_a_program_is_read_whole_and_written_as_it_was():
    data = recorded.contents("linear/v2")[0]
    program = framework_pb2.ProgramDesc.FromString(data)
    program.DiscardUnknownFields()
    assert program.SerializeToString() == data
    block = program.blocks[0]
    assert (block.ops[0].type, block.ops[-1].type, block.forward_block_idx) == ("feed", "fetch", -1)
    assert {attr.name: attr.type for attr in block.ops[0].attrs}["col"] == framework_pb2.INT
    weights = [x.type for x in block.vars if x.persistable and x.type.type == framework_pb2.VarType.DENSE_TENSOR]
    assert {x.dense_tensor.tensor.data_type for x in weights} == {framework_pb2.VarType.FP32}
