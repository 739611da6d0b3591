"""Integers that stand for any size, so that work done for one call serves the others: see `docs/shapes.md`."""
