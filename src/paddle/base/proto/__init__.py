"""The protobuf messages of Paddle's files."""

from paddle.base.proto import framework_pb2 as framework_pb2
