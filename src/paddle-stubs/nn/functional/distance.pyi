# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import typing as _t

from paddle.nn.functional import cosine_similarity as cosine_similarity
from paddle.nn.functional import pairwise_distance as pairwise_distance
