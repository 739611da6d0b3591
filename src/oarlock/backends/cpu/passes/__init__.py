"""The CPU backend's graph passes, in the order in which they run."""

from collections.abc import Callable

from oarlock.backends.cpu.passes.batch_norm import drop_centred_sums
from oarlock.backends.cpu.passes.expand import expand
from oarlock.backends.cpu.passes.fuse import fuse
from oarlock.backends.cpu.passes.regions import join_regions
from oarlock.graph.ir import Graph

PASSES: list[Callable[[Graph], Graph]] = [
    drop_centred_sums,
    expand,
    join_regions,
    fuse,  # last, since its nodes hide what is inside them
]
