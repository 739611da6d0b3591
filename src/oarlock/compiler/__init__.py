"""What every backend needs to compile a graph: inlining, widening, fusion, elementwise programs and a disk cache."""
