"""The part of the backward walk for tiny tensors, where making a `Tensor` would cost more than its arithmetic.

Gradients pass between such steps as bare arrays, which may share memory.
"""

from __future__ import annotations

from heapq import heappop, heappush
from typing import Any

import numpy as np

from oarlock.core.tape import PrimitiveNode
from oarlock.core.tensor import new_tensor

_ARRAY, _as_array = np.ndarray, np.asarray


def tiny_steps(walk: Any, node: Any) -> Any:
    """Takes the steps from `node` on that NumPy can do. Gives the first other node, or None. Run it in `quiet`."""
    waiting, pending, ready, retain = walk.waiting, walk.grads, walk.ready, walk.retain
    grad = pending.pop(node, None)  # that of the next node stays out of `pending`
    while type(node) is PrimitiveNode and not (node.hooks or node.keepers):
        call, saved = node.call, node.saved
        if (function := call.on_arrays) is None or saved is None:
            break
        if type(array := grad[0].buffer if type(grad) is list else grad) is not _ARRAY:
            break
        if not saved:
            results = function(array)
        else:
            first, last = saved[0].buffer, saved[-1].buffer
            if first is None or last is None:
                break
            results = function(first, array) if len(saved) == 1 else function(first, last, array)
            if not retain:
                node.saved = None
        edges: Any = node.edges
        node = None
        for at, specs in call.outlets:
            below, array = edges[at][0], results[at]
            count = waiting[below] = waiting[below] - 1
            if not count and node is None and below not in pending and below.specs == specs:
                node, grad = below, array
                continue
            if array is not None:
                earlier = pending.get(below)
                if type(earlier) is list or below.specs != specs:
                    walk.add(edges[at], new_tensor(array.copy(), specs[0]))
                else:
                    pending[below] = array if earlier is None else _as_array(earlier + array)
            if not count:
                heappush(ready, (-below.sequence, walk.arrival(), below))
        if ready and (node is None or ready[0][0] <= -node.sequence):
            if node is not None:
                pending[node] = grad  # its other uses are over, so nothing will be added to this
                heappush(ready, (-node.sequence, walk.arrival(), node))
            node = heappop(ready)[2]
            grad = pending.pop(node, None)
    if node is not None and grad is not None:
        pending[node] = grad
    return node
