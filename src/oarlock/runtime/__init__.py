"""Runs things: the backward pass, graphs, and control flow."""
