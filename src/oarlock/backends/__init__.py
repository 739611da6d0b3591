"""Where primitives and graphs are computed."""
