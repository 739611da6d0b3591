"""The CPU backend: kernels generated through LLVM, a thread pool, and plans that run a graph as one native call.

Importing this package or `threads` does not load LLVM.
"""

import time

LOADED_AT = time.time()  # a source file changed after this moment may differ from the code that is running
