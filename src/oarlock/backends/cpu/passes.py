"""Rewrites a graph into what the CPU's kernels take, and fuses it."""

from __future__ import annotations

from oarlock import ops
from oarlock.backends.cpu.kernels.decoding import has_few_queries
from oarlock.backends.cpu.large_windows import as_folded_product, as_small_windows, as_two_poolings
from oarlock.backends.cpu.lowering import LOWERINGS, TAKES_EPILOGUE
from oarlock.backends.cpu.narrow_products import narrow_conv, narrow_product, with_float32_sums
from oarlock.compiler import inlining
from oarlock.compiler.centred_sums import drop_centred_sums
from oarlock.compiler.commuting import average_before_widening, convolve_before_upsampling
from oarlock.compiler.formulas import is_expressible
from oarlock.compiler.fusion import Target, fuse
from oarlock.compiler.slice_sums import join_slice_sums
from oarlock.compiler.views import activate_before_views
from oarlock.core import dtypes
from oarlock.core.primitive import Primitive
from oarlock.ir.builder import decomposition, with_fresh_outputs
from oarlock.ir.graph import Graph, Node, Value, aliases_input
from oarlock.ir.verifier import graph_pass
from oarlock.ops import prims
from oarlock.ops.quantized import quantized_linear
from oarlock.ops.resize import resize
from oarlock.passes.simplify import INERT, simplify

# Any optimizer's step, so that one lowering serves them all.
update = Primitive(
    "cpu_update",
    infer=lambda *specs, step, **attrs: step.infer(*specs, **attrs),
    decompose=lambda *inputs, step, **attrs: step.decompose(*inputs, **attrs),
)
planar_resize = Primitive("cpu_planar_resize", infer=resize.infer, decompose=resize.decompose)
_TAKE_HALVES = (prims.concat, ops.update_slice, ops.gather, update, narrow_conv, narrow_product, quantized_linear)


def prefers_decomposition(node: Node) -> bool:
    """For a node that no kernel takes: whether its parts will do better than its NumPy reference."""
    if node.primitive.decompose is None:
        return False
    is_float32 = any(value.spec.dtype is dtypes.float32 for value in (*node.inputs, *node.outputs))
    return node.primitive.reference is None or is_float32


def _computes_on_halves(node: Node) -> bool:
    primitive = node.primitive
    if not inlining.reads_halves(node) or primitive.exact_types or aliases_input(node):
        return False
    if primitive in (ops.attention, ops.grouped_attention):
        return not has_few_queries([value.spec for value in node.inputs])
    if primitive.elementwise:
        return inlining.is_arithmetic_on_halves(node)
    return (primitive.name in LOWERINGS or primitive.reduces) and primitive not in _TAKE_HALVES


def _expansion(node: Node) -> Graph | None:
    if node.primitive.group_size:
        inputs = [Value(value.spec) for value in node.inputs]
        general = Node.calling(update, inputs, {"step": node.primitive, **node.attrs})
        return Graph(inputs, [general], general.outputs)
    if (products := with_float32_sums(node) or as_small_windows(node) or as_folded_product(node)) is not None:
        return products
    if _computes_on_halves(node):
        return inlining.widened(node)
    if (poolings := as_two_poolings(node)) is not None:
        return poolings
    if node.primitive.name in LOWERINGS or node.primitive.reduces or is_expressible(node):
        return None
    if (counted := inlining.from_positions(node)) or not prefers_decomposition(node):
        return counted
    parts = decomposition(node)
    # Gradients taken inside a decomposition leave copies behind.
    return with_fresh_outputs(simplify(parts)) if any(part.primitive in INERT for part in parts.nodes) else parts


@graph_pass
def _with_planar_results(graph: Graph) -> Graph:
    """An image that is upsampled only to be handed out, or searched along its channels, is better made row-major."""
    if not any(node.primitive is ops.conv for node in graph.nodes):  # a lone call can't tell what follows it
        return graph
    users, nodes = graph.users(), list(graph.nodes)
    for at, node in enumerate(nodes):
        if node.primitive is resize and (x := node.inputs[0].spec).ndim == 4 and x.dtype is dtypes.float32:
            is_last = all(user is None or user.primitive is prims.argmax for user in users[node.outputs[0]])
            if is_last and x.dims[1] > 1 and node.attrs["size"][0] >= 4 * x.dims[2]:
                nodes[at] = Node(planar_resize, node.inputs, node.attrs, node.outputs)
    return Graph(graph.inputs, nodes, graph.outputs, graph.writes)


def optimize(graph: Graph) -> Graph:
    """Fusion comes last, since its nodes hide what is inside them."""
    target = Target(takes_epilogue=lambda primitive: primitive.name in TAKES_EPILOGUE)
    graph = average_before_widening(convolve_before_upsampling(drop_centred_sums(graph)))
    graph = activate_before_views(graph, target.takes_epilogue)
    return fuse(join_slice_sums(inlining.inline(_with_planar_results(graph), _expansion)), target)
