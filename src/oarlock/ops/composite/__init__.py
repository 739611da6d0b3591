"""Operators that are made of primitives."""
