"""What everything else stands on: element types, sizes, tensors, primitives, the tape, flags and devices."""
