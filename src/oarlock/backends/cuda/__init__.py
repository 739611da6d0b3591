"""The CUDA backend: fusion groups as CUDA C, products by cuBLAS, and convolutions, norms and attention by cuDNN.

`source`, `geometry` and `passes` need no CUDA package.
"""
