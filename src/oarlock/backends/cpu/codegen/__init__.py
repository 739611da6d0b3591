"""From Python generators to machine code: the builder, vector mathematics, the compiler and its disk cache."""
