"""Times the chat example's model: `python benchmarks/generation.py FOLDER [PRECISION]`."""

import statistics
import sys
import time
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "examples"))
import llama

from oarlock import system

PROMPT, POSITIONS, STEPS = 64, (100, 2000), 30


def seconds(generator: llama.Generator, length: int) -> float:
    """To reach `length` tokens from those that the generator has seen."""
    tokens = [at % 1000 for at in range(length)]
    started = time.perf_counter()
    generator.logits(tokens).argmax().item()
    return time.perf_counter() - started


def main() -> None:
    generator = llama.Generator(llama.load(*sys.argv[1:]))
    print(f"a prompt of {PROMPT}: {min(seconds(generator, PROMPT) for _ in range(4)) * 1e3:.0f} ms")
    for position in POSITIONS:
        times = [seconds(generator, position + step) for step in range(2 * STEPS)][STEPS:]
        memory = system.peak_memory() / 1e6
        print(f"a token at {position}: {statistics.median(times) * 1e3:.1f} ms; peak memory so far {memory:.0f} MB")


if __name__ == "__main__":
    main()
