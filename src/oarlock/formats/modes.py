"""A stored program in the form for training, or as it was exported."""

from __future__ import annotations

from dataclasses import replace

from oarlock.formats.operators.norms import BATCH_NORMS, uses_stored_statistics
from oarlock.formats.program import Operator, StoredBlock, StoredProgram

_BATCH_NORMS = BATCH_NORMS.split()
_WITH_A_MODE = ("dropout", "rrelu", "rnn", *_BATCH_NORMS)


def in_mode(program: StoredProgram, training: bool) -> StoredProgram:
    """With `training`, `is_test` is off. Either way, only the batch norms that move their statistics write them."""
    statistics = {"MeanOut": "Mean", "VarianceOut": "Variance"} if program.legacy else {"1": "1", "2": "2"}

    def block(old: StoredBlock) -> StoredBlock:
        return replace(old, operators=[operator(each) for each in old.operators])

    def operator(old: Operator) -> Operator:
        if old.blocks:
            return replace(old, blocks=[block(each) for each in old.blocks])
        if old.kind not in _WITH_A_MODE:
            return old
        new = replace(old, attrs=old.attrs | {"is_test": False}) if training else old
        if old.kind not in _BATCH_NORMS:
            return new
        moves = not uses_stored_statistics(**new.attrs)
        written = {result: old.inputs.get(operand, []) if moves else [] for result, operand in statistics.items()}
        return replace(new, outputs=old.outputs | written)

    return replace(program, body=block(program.body))
