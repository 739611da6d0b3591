"""Guards: the Python state that a traced graph was made from, and the check that it is still the same."""
