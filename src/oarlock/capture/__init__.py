"""`to_static`: turning Python functions into graphs."""
