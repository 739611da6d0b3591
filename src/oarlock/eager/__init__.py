"""Tensors, primitives, their dispatch and the tape."""
