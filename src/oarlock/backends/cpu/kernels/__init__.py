"""Kernels, each with the lowering that launches it. `registry` imports them all."""
