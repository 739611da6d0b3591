"""Rewrites a function's source, so that its control flow asks `capture.runtime` what to do."""
