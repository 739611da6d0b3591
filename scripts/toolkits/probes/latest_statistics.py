"""`latest_statistics.py SCRIPT [ARGUMENT ...]` trains with batch norms that keep the last batch's statistics alone.

After a few steps with the usual momentum, a deep network gives the same output for every input in eval mode, and
comparing its outputs would say little.
"""

import runpy
import sys
from pathlib import Path
from typing import Any

from paddle import nn


def without_momentum(kind: type) -> None:
    construct = kind.__init__

    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        construct(self, *args, **kwargs)
        self._momentum = 0.0

    kind.__init__ = __init__


without_momentum(nn.BatchNorm)
without_momentum(nn.BatchNorm2D)
del sys.argv[0]
sys.path[0] = str(Path(sys.argv[0]).resolve().parent)
runpy.run_path(sys.argv[0], run_name="__main__")
