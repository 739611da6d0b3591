"""What happened to the calls of a captured function."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Statistics:
    """`breaks` counts, by reason and by the user's line, the times that a trace had to run before the call ended."""

    calls: int = 0
    graphs_compiled: int = 0
    cache_hits: int = 0  # runs of a graph that had been compiled before
    stepwise_runs: int = 0  # of traces that were seen for the first time
    breaks: Counter[str] = field(default_factory=Counter)
