"""What each operator of a model file means in engine operators, a file for each family."""

from oarlock.formats.operators import (
    arithmetic,
    arranging,
    creation,
    detection,
    fused,
    graphs,
    images,
    indexing,
    layers,
    losses,
    mathematics,
    matrices,
    norms,
    ordering,
    plumbing,
    quantization,
    reductions,
    sequences,
    shapes,
    slicing,
    tensor_arrays,
    windows,
)
from oarlock.formats.operators.table import LEGACY, PIR
