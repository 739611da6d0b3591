"""Products with a depth of one or with one column. They would leave tiles nearly empty, and are elementwise work."""

from __future__ import annotations

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.epilogue import Epilogue
from oarlock.backends.cpu.kernels.elementwise import run_program
from oarlock.backends.cpu.kernels.products import unpacked  # noqa: F401  (its lowering is tried after this one)
from oarlock.backends.cpu.kernels.products.matmul import FLOATS, swapped
from oarlock.backends.cpu.kernels.reduce import run_reduction
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.compiler.programs import ElementwiseProgram
from oarlock.core import dtypes
from oarlock.core.spec import broadcast_dims

_SHORTEST = 32  # the depth from which a row's sum repays itself


@lowering("matmul", epilogue=True, first=True)
def lower(plan: Context, x: Buffer, y: Buffer, *, epilogue: Epilogue) -> Buffer | None:
    is_outer, is_column = x.dims[-1] == 1, y.dims[-1] == 1
    if x.dtype not in FLOATS or not (is_outer or is_column) or 0 in (*x.dims, *y.dims):
        return None
    program = ElementwiseProgram.product(dtypes.from_numpy(x.dtype))
    if is_outer:
        out = plan.empty(broadcast_dims(x.dims, y.dims), x.dtype)
        run_program(plan, program, [x, y], [out], "matmul (outer)")
        return out
    if x.dims[-1] < _SHORTEST:
        return None
    dims = broadcast_dims(x.dims, (row := swapped(y)).dims)
    return run_reduction(plan, "reduce_sum", program, [x, row], dims, (len(dims) - 1,), "matmul (column)")
