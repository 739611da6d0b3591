"""Times products with a 1,000,000 x 1,000,000 float32 sparse matrix, beside SciPy in the same form."""

import argparse
import statistics
import time

import numpy as np
import scipy.sparse

import paddle

SIZE = 1_000_000


def matrices(rng):
    yield "5-point stencil", scipy.sparse.diags([1, 1, -4, 1, 1], [-1000, -1, 0, 1, 1000], (SIZE, SIZE), "csr", "f4")
    entries = rng.standard_normal(5 * SIZE, "f4"), tuple(rng.integers(SIZE, size=(2, 5 * SIZE), dtype="i4"))
    yield "5 million random", scipy.sparse.coo_matrix(entries, (SIZE, SIZE))


def forms(matrix):
    csr, coo = matrix.tocsr(), matrix.tocoo()
    yield "CSR", csr, paddle.sparse.sparse_csr_tensor(csr.indptr, csr.indices, csr.data, csr.shape)
    yield "COO", coo, paddle.sparse.sparse_coo_tensor(np.stack([coo.row, coo.col]), coo.data, coo.shape)


def milliseconds(matrix, x):
    start = time.perf_counter()
    matrix @ x
    return 1000 * (time.perf_counter() - start)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--columns", type=int, nargs="+", default=[1, 16], help="of the dense operand")
    widths, rng = parser.parse_args().columns, np.random.default_rng(0)
    print("| matrix | form | columns | Oarlock | SciPy |\n| --- | --- | ---: | ---: | ---: |")
    for name, matrix in matrices(rng):
        for form, theirs, ours in forms(matrix):
            for width in widths:
                tensor = paddle.to_tensor(array := rng.random((SIZE, width), "f4"))
                np.testing.assert_allclose((ours @ tensor).numpy()[::97], (theirs @ array)[::97], atol=1e-4)
                rounds = [(milliseconds(ours, tensor), milliseconds(theirs, array)) for _ in range(5)]
                times = " | ".join(f"{statistics.median(each):.1f}" for each in zip(*rounds))
                print(f"| {name} | {form} | {width} | {times} |", flush=True)


if __name__ == "__main__":
    main()
