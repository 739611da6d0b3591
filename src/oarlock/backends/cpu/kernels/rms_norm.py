"""RMS norm. A row is read from memory once, and then from the cache."""

from __future__ import annotations

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.epilogue import EpilogueCode
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.values import f32
from oarlock.backends.cpu.epilogue import Epilogue, FusedOutput
from oarlock.backends.cpu.kernels.rows import fold_row, is_work, prefetch_next_row
from oarlock.backends.cpu.lowering import Context, lowering


@kernel
def rms_norm(k: Builder, epilogue: EpilogueCode) -> None:
    x, scale, out = k.pointers("x scale out")
    rows, columns = k.integers("rows columns")
    with k.loop(*k.share(rows)) as row:
        line = x + row * columns
        (squares,) = fold_row(k, columns, lambda at, mask: [(value := line.load(at, mask)) * value])
        spread = 1.0 / k.sqrt(squares / columns.to(f32) + k.real("epsilon"))
        for at, mask in k.vectors(columns):
            offset = row * columns + at
            prefetch_next_row(k, offset, x, out)
            value = line.load(at, mask) * spread * scale.load(at, mask)
            out.store(offset, epilogue.apply(k, value, offset, at, mask), mask)


@lowering("rms_norm", epilogue=True)
def lower(plan: Context, x: Buffer, scale: Buffer, *, epsilon: float, epilogue: Epilogue) -> FusedOutput | None:
    if not is_work(x) or not (x.strides[-1] == 1 or x.dims[-1] == 1):
        return None  # across memory, the decomposition's vectors run along another axis
    x, scale, rows = plan.arrange(x), plan.arrange(scale), x.size // x.dims[-1]
    out = epilogue.attach(plan, plan.empty(x.dims), -1)
    plan.may_overwrite(out.buffer, x, scale, *out.operands.values())
    tasks = plan.tasks(4 * x.size // plan.isa.lanes + 40 * rows, rows)
    arguments = {"x": x, "scale": scale, "rows": rows, "columns": x.dims[-1], "epsilon": epsilon}
    plan.launch(rms_norm(out.code), tasks, arguments, flops=4 * x.size, **out.arguments)
    return out
