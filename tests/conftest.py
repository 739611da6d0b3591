"""Has every pass verify its result, in the tests and in the processes that they start."""

import os
import re

import pytest
import systems

os.environ.setdefault("OARLOCK_VERIFY_IR", "1")


class _WithoutSafetensors(pytest.Module):
    def collect(self):
        pytest.skip(systems.NO_SAFETENSORS)


def pytest_pycollect_makemodule(module_path, parent):
    """Skips the modules that import safetensors, where it can't be loaded."""
    if systems.NO_SAFETENSORS and re.search(rb"^(from|import) safetensors", module_path.read_bytes(), re.MULTILINE):
        return _WithoutSafetensors.from_parent(parent, path=module_path)


os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # ONNX Runtime would report to its makers
