"""Seeded programs with nested control flow and writes. RANDOM_PROGRAMS=2000 runs more of them."""

import os
import random
import runpy

import numpy as np
import pytest

import paddle
from paddle.static import InputSpec

VARIABLES = "abc"


class Writer:
    def __init__(self, seed):
        self.random, self.loops = random.Random(seed), 0

    def pick(self, *choices):
        """One of the patterns, with a variable for each {} and an index for each #."""
        text = self.random.choice(choices).replace("#", str(self.random.randrange(3)))
        return text.format(*self.random.choices(VARIABLES, k=4))

    def value(self):
        return self.pick(
            "paddle.sin({} + {})",
            "{} * 0.5 - x",
            "paddle.tanh(({} + 0.5) * ({} - 1)) + x",
            "{}.flip(0) * 0.9",
            "{} * 1",
        )

    def test(self):
        return self.pick("{}[#] > 0.1", "{}.sum() < {}[#]", "{}[#] > 0.1 and {}.mean() < 0.4", "not -0.3 < {}[#] < 0.6")

    def block(self, depth, in_loop):
        return [f"    {line}" for _ in range(self.random.randint(1, 3)) for line in self.statement(depth, in_loop)]

    def statement(self, depth, in_loop):
        kind = self.random.randrange(10 if depth < 3 else 5)
        if kind < 2:
            return [f"{self.pick('{}')} = {self.value()}"]
        if kind == 2:
            return [self.pick("{}[#] = {}[0] + 0.25", "{}[1:] = x[:2] * 0.5", "{}.add_(x)", "{}.scale_(0.5)")]
        if kind == 3:
            return [f"{self.pick('{}')} = {self.value()} if {self.test()} else {self.value()}"]
        if kind == 4:
            return [
                f"if {self.test()}:",
                f"    {self.random.choice([f'return {self.value()}'] + ['break', 'continue'] * 2 * in_loop)}",
            ]
        if kind < 8:
            otherwise = ["else:", *self.block(depth + 1, in_loop)] * (kind > 5)
            return [f"if {self.test()}:", *self.block(depth + 1, in_loop), *otherwise]
        self.loops += 1
        count = f"n{self.loops}"
        limit = self.pick("2", "(x[#] > 0).astype('int64') + 1")
        head = (
            [f"for {count} in range({limit}):"]
            if kind == 8
            else [f"{count} = 0", f"while {count} < {limit}:", f"    {count} += 1"]
        )
        return [
            *head,
            *self.block(depth + 1, True),
            *["else:", *self.block(depth + 1, in_loop)] * (self.random.random() < 0.3),
        ]

    def program(self):
        lines = ["import paddle", "def f(x):", "    a, b, c = x * 1, x * -0.5, paddle.cos(x)"]
        return "\n".join([*lines, *self.block(0, False), *self.block(0, False), "    return a + b * 2 + c * 3", ""])


def outcome(function, values):
    x = paddle.to_tensor(values, stop_gradient=False)
    out = function(x)
    (out * paddle.to_tensor([1.0, 2.0, 3.0], "float64")).sum().backward()
    return np.concatenate([out.numpy(), x.grad.numpy()])


@pytest.mark.parametrize("seed", range(int(os.environ.get("RANDOM_PROGRAMS", "25"))))
def test_every_mode_agrees_with_eager(seed, tmp_path):
    (tmp_path / "program.py").write_text(Writer(seed).program())
    space = runpy.run_path(str(tmp_path / "program.py"))
    function = space["f"]
    function.__globals__.update(space)
    whole = paddle.jit.to_static(function, full_graph=True, input_spec=[InputSpec([3], "float64")])
    paddle.jit.save(whole, tmp_path / "model")
    others = [whole, paddle.jit.to_static(function), paddle.jit.load(tmp_path / "model")]
    samples = np.random.default_rng(seed).uniform(-1, 1, (3, 3))
    for values in [*samples, *samples]:
        for other in others:
            np.testing.assert_allclose(outcome(other, values), outcome(function, values), rtol=1e-7, atol=1e-9)
