"""What libraries' own data loaders use to clean up."""

from __future__ import annotations

import atexit
from collections.abc import Callable, Sequence

from paddle._arguments import refuse_given

MP_STATUS_CHECK_INTERVAL = 5.0  # seconds


class CleanupFuncRegistrar:
    @staticmethod
    def register(function: Callable[[], object], signals: Sequence[int] = ()) -> None:
        """Has `function` called when the process ends: once, however often it is registered."""
        refuse_given("CleanupFuncRegistrar.register", signals=bool(signals))
        atexit.unregister(function)
        atexit.register(function)
