"""How `core.devices` reaches the backends, which are a higher layer. The package `oarlock` registers them.

This module imports no library, so that `import oarlock` loads none.
"""

from collections.abc import Callable, Sequence
from typing import Any

start: Callable[[str, int], Any]  # makes the backend of a kind of device and an index
place: Callable[[Sequence[Any]], Any]  # gives the backend for arrays that may be on several devices


def register(starter: Callable[[str, int], Any], placer: Callable[[Sequence[Any]], Any]) -> None:
    global start, place
    start, place = starter, placer
