"""The CPU backend: kernels generated through LLVM, a thread pool, and plans that run a graph as one native call.

Importing this package, `threads` or `memory` does not load LLVM.
"""

import time

LOADED_AT = time.time()  # a source file changed after this moment may differ from the code that is running

generation = 0  # counts changes to the settings that plans are made for


def settings_changed() -> None:
    """Have each existing plan make itself anew when it next runs."""
    global generation
    generation += 1
