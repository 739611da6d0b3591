"""Has every pass verify its result, in the tests and in the processes that they start."""

import os

os.environ.setdefault("OARLOCK_VERIFY_IR", "1")
