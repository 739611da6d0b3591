"""The pretend hardware: a process that owns the memory, and carries out commands in the order that they come."""

import pickle
import signal
import sys
import time

import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16)
import numpy as np

FUNCTIONS = {"copy": lambda x: x, "where": np.where, "cast": lambda x: x, "reduce_max": np.max, "reduce_min": np.min}
FUNCTIONS["reduce_sum"] = lambda x, **options: np.sum(x, dtype=np.float64, **options)
blocks = {}


def view(block, offset, shape, strides, dtype):
    return np.ndarray(shape, dtype, blocks[block], offset, strides) if 0 not in shape else np.empty(shape, dtype)


def carry_out(command, *arguments):
    if command == "allocate":
        blocks[arguments[0]] = np.empty(arguments[1], np.uint8)
    elif command == "write":
        block, offset, data = arguments
        blocks[block][offset : offset + len(data)] = np.frombuffer(data, np.uint8)
    elif command == "read":
        block, offset, size = arguments
        return blocks[block][offset : offset + size].tobytes()
    elif command == "compute":
        name, options, out, *inputs = arguments
        function = FUNCTIONS.get(name) or getattr(np, name)
        view(*out)[...] = function(*[view(*each) for each in inputs], **options)
    elif command == "clock":
        return time.perf_counter()


def main():
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # it ends when the host hangs up
    np.seterr(all="ignore")
    while sys.stdin.buffer.peek(1):
        freed, message = pickle.load(sys.stdin.buffer)
        for block in freed:
            blocks.pop(block, None)
        if (answer := carry_out(*message)) is not None:
            pickle.dump(answer, sys.stdout.buffer)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
