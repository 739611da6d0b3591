# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import typing as _t

from paddle.nn.functional import embedding as embedding
from paddle.nn.functional import embedding_renorm_ as embedding_renorm_
from paddle.nn.functional import gather_tree as gather_tree
from paddle.nn.functional import one_hot as one_hot
from paddle.nn.functional import sequence_mask as sequence_mask
