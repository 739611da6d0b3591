"""A builder of loops over vectors. It writes LLVM's text directly, which is far quicker than `llvmlite.ir`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from oarlock.backends.cpu.codegen.values import Operand, Pointer, Type, Value, Variable, boolean, f32, f64, i32, i64
from oarlock.backends.cpu.isa import Isa

_X86_EXTREMES = {16: "llvm.x86.avx512.{}.ps.512", 8: "llvm.x86.avx.{}.ps.256", 4: "llvm.x86.sse.{}.ps"}  # by lanes


class Builder:
    """One function, `i64 entry(words, bases, task, thread)`.

    A step calls it once for each `task` below `tasks`, in any order and on any thread. Its named arguments lie in
    `words`; a buffer takes two words, an index into the addresses in `bases` and an offset in bytes.
    """

    def __init__(self, isa: Isa) -> None:
        self.isa = isa
        self.lanes = isa.lanes
        self.signature: list[tuple[str, str]] = []  # the name and kind of each argument
        self._entry: list[str] = []
        self._lines: list[str] = []
        self._declarations: dict[str, str] = {}
        self._arguments: dict[str, Any] = {}
        self._serial = 0
        self._next_word = 1
        self.words, self.bases = Pointer(self, i64, "%words"), Pointer(self, i64, "%bases")
        self.task, self.thread = Value(self, i64, "%task"), Value(self, i64, "%thread")
        with self._at_entry():
            self.tasks = self.words[0]

    # Arguments. Asking twice for a name gives the same argument.

    def pointer(self, name: str, element: Type = f32) -> Pointer:
        """The first element of the buffer passed as `name`."""
        return self._argument(name, "buffer", lambda words: self.buffer_at(words, element)).cast(element)

    def pointers(self, names: str, element: Type = f32) -> list[Pointer]:
        return [self.pointer(name, element) for name in names.split()]

    def scratch(self, name: str, element: Type = f32) -> Pointer:
        """This thread's row of the buffer `name`, whose rows are the argument `name_stride` apart."""
        return self.pointer(name, element) + self.thread * self.integer(f"{name}_stride")

    def integer(self, name: str) -> Value:
        return self._argument(name, "integer", lambda words: words[0])

    def integers(self, names: str) -> list[Value]:
        return [self.integer(name) for name in names.split()]

    def real(self, name: str, element: Type = f32) -> Value:
        return self._argument(name, "real", lambda words: words.cast(f64)[0]).to(element)

    def table(self, name: str) -> Pointer:
        """A list of any length: an integer or float64 takes one word, a buffer two (see `buffer_at`)."""
        return self._argument(name, "table", lambda words: self.words + words[0])

    def buffer_at(self, words: Pointer, element: Type = f32) -> Pointer:
        """The buffer that the two words at `words` describe."""
        return self.pointer_at(self.bases[words[0]] + words[1], element)

    def pointer_at(self, address: Value, element: Type = f32) -> Pointer:
        return Pointer(self, element, self.emit(i64, f"inttoptr {address.typed} to ptr").ref)

    def share(self, count: Value | int, multiple: Value | int = 1) -> tuple[Value, Value]:
        """This task's even part of `range(count)`, as a start and a stop. Starts are multiples of `multiple`."""
        groups = self.ceil_div(count, multiple)
        start, stop = (groups * task // self.tasks * multiple for task in (self.task, self.task + 1))
        return start, self.min(stop, count)

    def _argument(self, name: str, kind: str, read: Callable[[Pointer], Any]) -> Any:
        if name not in self._arguments:
            with self._at_entry():
                self._arguments[name] = read(self.words + self._next_word)
            self.signature.append((name, kind))
            self._next_word += 2 if kind == "buffer" else 1
        return self._arguments[name]

    # Values

    def lanes_of(self, element: Type) -> int:
        """How many such elements fill a register."""
        return self.isa.vector_bytes // element.itemsize

    def value(self, value: Operand, type: Type | None = None) -> Value:
        """A number or value as `type`, broadcast if need be. By default a number is an i64 or an f32."""
        if isinstance(value, Value):
            if type is not None and value.type.scalar != type.scalar:
                raise TypeError(f"expected {type!r}, not {value.type!r}: convert with .to()")
            return value if type is None else self.splat(value, type.lanes)
        type = type or (boolean if isinstance(value, bool) else f32 if isinstance(value, float) else i64)
        text = type.literal(value)
        return Value(self, type, text if type.lanes == 1 else f"splat ({type.scalar} {text})")

    def full(self, number: Operand, element: Type = f32, lanes: int | None = None) -> Value:
        """A vector of one number."""
        return self.value(number, element.vector(lanes or self.lanes_of(element)))

    def zeros(self, element: Type = f32, lanes: int | None = None) -> Value:
        return self.full(0, element, lanes)

    def constants(self, numbers: Sequence[float], element: Type = f32) -> Value:
        """A vector of the given numbers."""
        if len(numbers) == 1:
            return self.value(numbers[0], element)
        text = ", ".join(f"{element} {element.literal(number)}" for number in numbers)
        return Value(self, element.vector(len(numbers)), f"<{text}>")

    def iota(self, element: Type = i32, lanes: int | None = None) -> Value:
        """The vector 0, 1, 2, ..."""
        return self.constants(range(lanes or self.lanes), element)

    def mask(self, count: Value | int, lanes: int | None = None) -> Value:
        """True in the first `count` lanes. `count` may be negative or beyond the last lane."""
        lanes = lanes or self.lanes
        if isinstance(count, int):
            return self.constants([lane < count for lane in range(lanes)], boolean)
        return self.iota(i32, lanes) < self.clamp(count, 0, lanes).to(i32)

    def splat(self, value: Value, lanes: int | None = None) -> Value:
        """A scalar in every lane."""
        type = value.type.vector(lanes or self.lanes_of(value.type))
        if value.type == type:
            return value
        if value.type.lanes != 1:
            raise TypeError(f"expected {type.lanes} lanes, not {value.type.lanes}")
        first = self.emit(type, f"insertelement {type} poison, {value.typed}, i64 0")
        return self.emit(type, f"shufflevector {first.typed}, {type} poison, <{type.lanes} x i32> zeroinitializer")

    def unify(self, *operands: Operand) -> list[Value]:
        """The operands as values of one type."""
        types = [operand.type for operand in operands if isinstance(operand, Value)]
        type = max(types, key=lambda type: type.lanes) if types else self.value(operands[0]).type
        return [self.value(operand, type) for operand in operands]

    def variable(self, initial: Operand) -> Variable:
        """A mutable value, to carry through loops and out of branches."""
        initial = self.value(initial)
        with self._at_entry():
            variable = Variable(self, initial.type, self.emit(i64, f"alloca {initial.type}").ref)
        variable.set(initial)
        return variable

    def stack(self, count: int, element: Type = f32) -> Pointer:
        """Uninitialised elements on the thread's stack. Keep a kernel's total under 64 KiB."""
        with self._at_entry():
            return Pointer(self, element, self.emit(i64, f"alloca i8, i64 {count * element.itemsize}, align 64").ref)

    # Arithmetic

    def fma(self, a: Operand, b: Operand, c: Operand) -> Value:
        """`a * b + c`, as one instruction where the processor has it."""
        return self.intrinsic("fmuladd", *self.unify(a, b, c))

    def select(self, condition: Value, if_true: Operand, if_false: Operand) -> Value:
        a, b = self.unify(if_true, if_false)
        lanes = max(a.type.lanes, condition.type.lanes)
        a, b = self.splat(a, lanes), self.splat(b, lanes)
        return self.emit(a.type, f"select {condition.typed}, {a.typed}, {b.typed}")

    def max(self, a: Operand, b: Operand) -> Value:
        """The larger, in one instruction. A NaN in `a` is kept and a NaN in `b` is ignored."""
        return self._extreme("max", *self.unify(a, b))

    def min(self, a: Operand, b: Operand) -> Value:
        """The smaller, in one instruction. A NaN in `a` is kept and a NaN in `b` is ignored."""
        return self._extreme("min", *self.unify(a, b))

    def _extreme(self, name: str, a: Value, b: Value) -> Value:
        # Given a select, LLVM folds a constant side into the arithmetic that follows, at the cost of a mask.
        if a.type == f32.vector(self.lanes) and "sse2" in self.isa.features:
            rounding = ["i32 4"] * (self.lanes == 16)
            return self.call(_X86_EXTREMES[self.lanes].format(name), a.type, b.typed, a.typed, *rounding)
        return self.select(b > a if name == "max" else b < a, b, a)

    def maximum(self, a: Operand, b: Operand) -> Value:
        """The larger, or NaN if either is."""
        a, b = self.unify(a, b)
        return self.select(b != b, b, self.max(a, b)) if a.type.kind == "f" else self.max(a, b)

    def minimum(self, a: Operand, b: Operand) -> Value:
        """The smaller, or NaN if either is."""
        a, b = self.unify(a, b)
        return self.select(b != b, b, self.min(a, b)) if a.type.kind == "f" else self.min(a, b)

    def clamp(self, value: Operand, low: Operand, high: Operand) -> Value:
        return self.min(self.max(value, low), high)

    def ceil_div(self, a: Value | int, b: Value | int) -> Value:
        return (self.value(a) + b - 1) // b

    def sqrt(self, value: Value) -> Value:
        return self.intrinsic("sqrt", value)

    # Across lanes

    def shuffle(self, a: Value, b: Value | None, lanes: Sequence[int]) -> Value:
        """The chosen lanes of `a` followed by `b`."""
        if len(lanes) == 1:
            return (a if b is None or lanes[0] < a.type.lanes else b).lane(lanes[0] % a.type.lanes)
        second = f"{a.type} poison" if b is None else b.typed
        chosen = self.constants(lanes, i32)
        return self.emit(a.type.vector(len(lanes)), f"shufflevector {a.typed}, {second}, {chosen.typed}")

    def reduce(self, vector: Value, combine: Callable[[Value, Value], Value]) -> Value:
        """Fold the lanes into a scalar, half against half."""
        while (lanes := vector.type.lanes) > 1:
            halves = (self.shuffle(vector, None, range(start, start + lanes // 2)) for start in (0, lanes // 2))
            vector = combine(*halves)
        return vector

    def sum(self, vector: Value) -> Value:
        return self.reduce(vector, lambda a, b: a + b)

    def any(self, mask: Value) -> Value:
        return mask.view(Type("u", mask.type.lanes)) != 0

    def transpose(self, rows: Sequence[Value]) -> list[Value]:
        """Transpose a square of vectors in registers."""
        rows, count = list(rows), len(rows)
        # Interleaving within 128 bits, and then moving whole 128-bit parts, are the shuffles that processors have.
        part = min(count, 128 // rows[0].type.bits)
        for group, width in ((part, 1), (count // part, part)):
            span = group * width
            for _ in range(group.bit_length() - 1):
                mixed = list(rows)
                for row in range(count):
                    first, position = row - row % span + row % width, row % span // width
                    a, b = (rows[first + (position // 2 + half) * width] for half in (0, group // 2))
                    start = position % 2 * span // 2
                    lanes = [
                        lane - lane % span + start + lane % span // (2 * width) * width + lane % width
                        + lane // width % 2 * count
                        for lane in range(count)
                    ]  # fmt: skip
                    mixed[row] = self.shuffle(a, b, lanes)
                rows = mixed
        return rows

    # Control flow

    @contextmanager
    def loop(self, start: Value | int, stop: Value | int | None = None, step: Value | int = 1) -> Iterator[Value]:
        """Like `for index in range(...)`, with a positive step."""
        start, stop = self.unify(*((0, start) if stop is None else (start, stop)))
        stop = stop.get() if isinstance(stop, Variable) else stop
        counter = self.variable(start)
        body, after = self._labels(2)
        self._branch(start < stop, body, after)
        self._place(body)
        index = counter.get()
        yield index
        following = self.emit(index.type, f"add nsw {index.typed}, {self.value(step, index.type).ref}")
        counter.set(following)
        self._branch(following < stop, body, after)
        self._place(after)

    def vectors(
        self, start: Value | int, stop: Value | int | None = None, *, lanes: int | None = None
    ) -> Iterator[tuple[Value, Value | None]]:
        """`for index, mask in k.vectors(n)` generates its body twice: for whole vectors, then for the masked rest."""
        start, stop = self.unify(*((0, start) if stop is None else (start, stop)))
        lanes = lanes or self.lanes
        whole = stop - (self.max(stop - start, 0) & (lanes - 1))
        with self.loop(start, whole, lanes) as index:
            yield index, None
        if lanes > 1:
            with self.when(whole < stop):
                yield whole, self.iota(i32, lanes) < (stop - whole).to(i32)

    @contextmanager
    def loop_while(self, condition: Callable[[], Value]) -> Iterator[None]:
        test, body, after = self._labels(3)
        self.write(f"br label %{test}")
        self._place(test)
        self._branch(condition(), body, after)
        self._place(body)
        yield
        self.write(f"br label %{test}")
        self._place(after)

    @contextmanager
    def when(self, condition: Value) -> Iterator[None]:
        """Like `if`. Values made inside are gone afterwards; set a variable to keep one."""
        body, after = self._labels(2)
        self._branch(condition, body, after)
        self._place(body)
        yield
        self.write(f"br label %{after}")
        self._place(after)

    def branches(self, condition: Value) -> Iterator[bool]:
        """`for taken in k.branches(condition)` generates the `if` side with True and the `else` side with False."""
        yes, no, after = self._labels(3)
        self._branch(condition, yes, no)
        for label, taken in ((yes, True), (no, False)):
            self._place(label)
            yield taken
            self.write(f"br label %{after}")
        self._place(after)

    def leave(self, result: Value | int = 0) -> None:
        """Return from the function."""
        self.write(f"ret {self.value(result).typed}")
        self._place(*self._labels(1))

    def _labels(self, count: int) -> list[str]:
        self._serial += count
        return [f"b{self._serial - index}" for index in range(count)]

    def _place(self, label: str) -> None:
        self.write(label + ":")

    def _branch(self, condition: Value, if_true: str, if_false: str) -> None:
        self.write(f"br {self.value(condition, boolean).typed}, label %{if_true}, label %{if_false}")

    # LLVM's text

    def write(self, line: str) -> None:
        self._lines.append(line)

    def emit(self, type: Type, instruction: str) -> Value:
        """Append an instruction that has a result."""
        self._serial += 1
        self._lines.append(f"%v{self._serial} = {instruction}")
        return Value(self, type, f"%v{self._serial}")

    def intrinsic(self, name: str, *operands: Value) -> Value:
        """An LLVM intrinsic whose operands and result have one type, such as "floor" or "copysign"."""
        type = operands[0].type
        return self.call(f"llvm.{name}.{type.mangled}", type, *(operand.typed for operand in operands))

    def call(self, name: str, result: Type | None, *arguments: str) -> Any:
        """Call an intrinsic or a function of the C library. Each argument is a type followed by a value."""
        if name not in self._declarations:
            types = (text[: text.index(">") + 1] if text[0] == "<" else text.split()[0] for text in arguments)
            self._declarations[name] = f"declare {result or 'void'} @{name}({', '.join(types)})"
        instruction = f"call {result or 'void'} @{name}({', '.join(arguments)})"
        return self.emit(result, instruction) if result else self.write(instruction)

    @contextmanager
    def _at_entry(self) -> Iterator[None]:
        body, self._lines = self._lines, self._entry
        yield
        self._lines = body

    def text(self, attributes: str = "") -> str:
        """The finished module."""
        header = f"define i64 @entry(ptr %words, ptr %bases, i64 %task, i64 %thread) nounwind {attributes} {{"
        return "\n".join([*self._declarations.values(), header, "start:", *self._entry, *self._lines, "ret i64 0", "}"])
