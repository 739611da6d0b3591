"""Static Programs."""

from paddle.static.input_spec import InputSpec
