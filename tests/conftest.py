"""Has every pass verify its result, in the tests and in the processes that they start."""

import os

os.environ.setdefault("OARLOCK_VERIFY_IR", "1")
os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # ONNX Runtime would report to its makers
