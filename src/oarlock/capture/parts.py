"""Cuts a long trace of small results into parts, so that its kernels run while Python is still recording the rest.

That is how a language model's token goes. A trace is expected to be the one that came next the last time. Each part
whose steps turn out as expected is started in the background. If the whole does not, what they computed is dropped:
the function's Python has run as always, and a part changes nothing that it can see.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice, pairwise
from typing import Any, NamedTuple

from oarlock.capture.calls import Form
from oarlock.capture.endings import Ending, Steps, varying
from oarlock.capture.statistics import Statistics
from oarlock.core import devices
from oarlock.core.spec import Spec
from oarlock.core.state import routed
from oarlock.core.symbolic.calls import resized_attrs, resized_specs, split_attrs
from oarlock.core.symbolic.families import Sizes
from oarlock.core.tensor import Tensor

FEWEST_STEPS = 160  # of a part, which takes Python some ten times as long to record as to start
_LEAST_READ = 1 << 18  # elements of inputs; a part that reads fewer has too little for another thread to do
_MOST_CROSSING = 1 << 16  # elements that later parts take from earlier ones; with more, fusion matters more than Python


class _Step(NamedTuple):
    form: Form
    operands: list[int]
    results: range
    numbers: slice  # where its sizes are among the trace's


class _Part(NamedTuple):
    ending: Ending  # numbered by itself, so that alike layers share one
    steps: list[Form | int]  # as the trace has them
    start: int  # where those begin
    stop: int  # the trace's count of results after them
    numbers: slice
    sources: list[int]  # for each input: a place among the outputs of earlier parts, or the number of a trace's input
    kinds: list[Any]


def _kinds(specs: Sequence[Spec]) -> list[Any]:
    return [(len(dims), dtype) for dims, dtype in specs]


def _parsed(steps: Steps, inputs: Sequence[Spec], numbers: Sizes) -> tuple[list[_Step], list[Spec]]:
    """The steps, and a list in which an operand's number finds its spec."""
    parsed: list[_Step] = []
    specs: list[Spec] = []
    rest: Iterator[Any] = iter(steps)
    used: list[int] = []
    for form in rest:
        operands, first = list(islice(rest, form.input_count)), len(used)
        split_attrs(form.attrs, used)
        attrs = resized_attrs(form.attrs, iter(numbers[first : len(used)]))
        results = form.primitive.output_specs([specs[n] if n >= 0 else inputs[~n] for n in operands], attrs)
        count = len(specs)
        specs += [results] if isinstance(results, Spec) else results
        parsed.append(_Step(form, operands, range(count, len(specs)), slice(first, len(used))))
    return parsed, [*specs, *inputs[::-1]]


def _cuts(steps: Sequence[_Step], specs: Sequence[Spec], last_uses: dict[int, int]) -> list[int]:
    """The steps that begin a part. They are where the fewest results are in use, as between two layers."""
    counts, sizes = [0] * (len(steps) + 1), [0] * (len(steps) + 1)
    for at, step in enumerate(steps):
        for result in filter(last_uses.__contains__, step.results):
            for place, sign in ((at + 1, 1), (last_uses[result] + 1, -1)):
                counts[place] += sign
                sizes[place] += sign * specs[result].size
    counts, sizes = list(accumulate(counts)), list(accumulate(sizes))

    def reads_enough(start: int, stop: int) -> bool:
        read = {number for step in steps[start:stop] for number in step.operands if number < 0}
        return bool(sum(specs[number].size for number in read) >= _LEAST_READ)

    cuts = [0]
    for _ in range(len(steps) // FEWEST_STEPS):
        window = range(cuts[-1] + FEWEST_STEPS, min(cuts[-1] + 2 * FEWEST_STEPS, len(steps) - FEWEST_STEPS // 8))
        cut = min(window, key=counts.__getitem__, default=0)
        is_narrow = cut and sizes[cut] <= _MOST_CROSSING
        if not (is_narrow and reads_enough(cuts[-1], cut) and reads_enough(cut, len(steps))):
            break
        cuts.append(cut)
    return cuts


def divided(whole: Ending, inputs: Sequence[Tensor], numbers: Sizes, seen: Sizes) -> Divided | None:
    """The trace in parts, if it suits. `seen` has its inputs' sizes and its numbers from an earlier call."""
    forms = [form for form in whole.steps if isinstance(form, Form)]
    if len(forms) < 2 * FEWEST_STEPS or whole.writes or devices.opened or any(x.primitive.stateful for x in forms):
        return None
    if any(tensor.tracked for tensor in inputs) and any(form.grad_enabled for form in forms):
        return None
    given, rest = [tensor.spec for tensor in inputs], iter(seen)
    steps, specs = _parsed(whole.steps, given, numbers)
    last_uses = {number: at for at, step in enumerate(steps) for number in step.operands}
    if len(cuts := _cuts(steps, specs, last_uses)) == 1:
        return None
    old_given, old_numbers = resized_specs(given, rest), tuple(rest)
    old_specs = _parsed(whole.steps, old_given, old_numbers)[1]

    trace, start = Divided(whole.statistics), 0
    endings: dict[Any, Ending] = {}
    outputs: list[int] = []
    picks: dict[int, int] = {}
    for first, last in pairwise([*cuts, len(steps)]):
        own = steps[first:last]
        made = range(own[0].results.start, own[-1].results.stop)
        taken = list(dict.fromkeys([number for step in own for number in step.operands if number not in made]))
        local = {number: ~at for at, number in enumerate(taken)} | {number: at for at, number in enumerate(made)}
        renumbered: Any = tuple([x for step in own for x in (step.form, *map(local.get, step.operands))])
        sources = [number if number < 0 else outputs.index(number) for number in taken]

        places = [at for at, number in enumerate(whole.wanted) if number in made]
        picks.update(zip(places, range(len(outputs), len(outputs) + len(places))))
        results = [whole.wanted[at] for at in places]
        results += [number for number in made if last_uses.get(number, 0) >= last and number not in results]
        outputs += results

        span = slice(own[0].numbers.start, own[-1].numbers.stop)
        wanted, kinds = tuple([local[number] for number in results]), _kinds([specs[number] for number in taken])
        before = (*[size for number in taken for size in old_specs[number].dims], *old_numbers[span])
        now = (*[size for number in taken for size in specs[number].dims], *numbers[span])
        ending = Ending(renumbered, wanted, (), trace.own_statistics)
        ending.names = varying(before, now)
        ending = endings.setdefault((renumbered, wanted, *kinds, now), ending)
        stop = start + len(renumbered)
        trace.parts.append(_Part(ending, list(whole.steps[start:stop]), start, made.stop, span, sources, kinds))
        start = stop
    trace.picks = [picks[at] for at in range(len(whole.wanted))]
    return trace


class Divided:
    """A trace in parts. It has no writes, and nothing of it goes on the tape."""

    def __init__(self, statistics: Statistics) -> None:
        self.statistics, self.own_statistics = statistics, Statistics()  # for the user, all the parts are one graph
        self.parts: list[_Part] = []
        self.picks: list[int] = []  # where the wanted results are among the outputs of the parts
        self.successor = self  # the trace of this kind that came next the last time

    def __call__(self, inputs: Sequence[Tensor], numbers: Sizes, progress: Progress | None) -> list[Tensor]:
        if progress is None or progress.trace is not self or progress.is_lost:
            progress = Progress(self)
        outputs = progress.finish(inputs, numbers)
        self.statistics.graphs_compiled += self.own_statistics.graphs_compiled > 0
        self.own_statistics.graphs_compiled = 0
        return [outputs[at] for at in self.picks]


class Progress:
    """The parts of the expected `trace` that have been started, during one recording."""

    def __init__(self, trace: Divided) -> None:
        self.trace, self.started = trace, 0
        self.outputs: list[Tensor] = []
        self.next_cut: float = trace.parts[0].stop  # the count of results at which another part is complete
        self.queue: Any = None

    @property
    def is_lost(self) -> bool:
        return self.queue is not None and self.queue.is_lost

    def run_ahead(self, steps: Steps, inputs: Sequence[Tensor], numbers: Sequence[int]) -> None:
        """Starts the next part, if that is what has just been recorded."""
        parts, self.next_cut = self.trace.parts, math.inf
        part = parts[self.started]
        if steps[part.start :] != part.steps or self.is_lost:
            return
        if self.queue is None:
            from oarlock.backends.cpu.background import Queue  # loads LLVM

            self.queue = Queue.take()
        try:
            with routed(None):
                self._start(part, inputs, numbers, self.queue.add)
        except Exception:  # it will be raised again when the trace ends, if that part is needed then
            return
        if self.started < len(parts) - 1:
            self.next_cut = parts[self.started].stop

    def _start(self, part: _Part, inputs: Sequence[Tensor], numbers: Sequence[int], run: Any) -> None:
        outputs = self.outputs
        operands = [outputs[at] if at >= 0 else inputs[~at] for at in part.sources]
        specs, arrays = tuple([x.spec for x in operands]), [x.buffer for x in operands]
        if _kinds(specs) != part.kinds:
            raise TypeError("these are not the inputs that the part was made for")
        executable = part.ending.forward_only(specs, tuple(numbers[part.numbers]))
        outputs += executable.tensors(run(executable.plan_for(arrays), arrays))
        self.started += 1

    def finish(self, inputs: Sequence[Tensor], numbers: Sizes) -> list[Tensor]:
        """The outputs of all the parts."""
        for part in self.trace.parts[self.started :]:
            self._start(part, inputs, numbers, self._run_now)
        return self.outputs

    def _run_now(self, plan: Any, arrays: Sequence[Any]) -> Any:
        self.close()
        return plan(*arrays)

    def close(self) -> None:
        """Waits for the parts that have been started."""
        queue, self.queue = self.queue, None
        if queue is not None:
            queue.give_back()
