"""Whether calls run at once or build a static Program."""

from __future__ import annotations

from oarlock.core.state import state


class _Mode:
    static = False  # set by enable_static


mode = _Mode()


def in_dynamic_mode() -> bool:
    """False after `enable_static`, and while a whole function is being turned into a graph."""
    if state.recorder is None:
        return not mode.static
    from oarlock.ir.builder import Builder

    return not mode.static and not isinstance(state.recorder, Builder)


def in_pir_mode() -> bool:
    """Whether a graph is being built."""
    return not in_dynamic_mode()


def in_dynamic_or_pir_mode() -> bool:
    """Always True: there is one kind of graph."""
    return True
