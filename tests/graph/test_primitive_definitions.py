"""Mistakes in the definition of a primitive are caught."""

import subprocess
import sys

import pytest

from oarlock.core.primitive import Primitive

DEFINE_ALL = """
import collections, importlib, pkgutil
import oarlock
from oarlock.core import primitive

names, define = collections.Counter(primitive.PRIMITIVES.keys()), primitive.Primitive.__init__
primitive.Primitive.__init__ = lambda self, name, **rules: names.update([name]) or define(self, name, **rules)
for module in pkgutil.walk_packages(oarlock.__path__, "oarlock."):
    if ".cuda." not in module.name and not module.name.endswith((".rank", ".win32")) and "hook-" not in module.name:
        importlib.import_module(module.name)
assert len(names) > 100 and max(names.values()) == 1, names.most_common(3)
"""


def test_no_name_is_defined_twice():
    subprocess.run([sys.executable, "-c", DEFINE_ALL], check=True, timeout=300)


def test_a_misspelt_rule_is_refused():
    with pytest.raises(TypeError, match="decompse"):
        Primitive("test_misspelt", infer=lambda x: x, decompse=lambda x: x)
