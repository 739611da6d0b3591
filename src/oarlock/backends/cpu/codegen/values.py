"""Scalars, vectors and pointers of generated code. Python's operators on them emit LLVM instructions."""

from __future__ import annotations

import struct
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

if TYPE_CHECKING:
    from oarlock.backends.cpu.codegen.builder import Builder


class Type(NamedTuple):
    """A scalar (`lanes` is 1) or vector type. `kind` is NumPy's letter: f, i, u or b."""

    kind: str
    bits: int
    lanes: int = 1

    def vector(self, lanes: int) -> Type:
        return Type(self.kind, self.bits, lanes)

    @property
    def scalar(self) -> Type:
        return Type(self.kind, self.bits)

    @property
    def itemsize(self) -> int:
        return (self.bits + 7) // 8

    @property
    def dtype(self) -> np.dtype:
        """NumPy's type for one element."""
        return np.dtype(f"{self.kind}{self.itemsize}")

    @property
    def mangled(self) -> str:
        """The type as it is spelled in the name of an intrinsic."""
        return (f"v{self.lanes}" if self.lanes > 1 else "") + ("f" if self.kind == "f" else "i") + str(self.bits)

    def __str__(self) -> str:
        element = ("float" if self.bits == 32 else "double") if self.kind == "f" else f"i{self.bits}"
        return element if self.lanes == 1 else f"<{self.lanes} x {element}>"

    def literal(self, number: Any) -> str:
        """One element as LLVM spells it."""
        if self.kind == "f":
            with np.errstate(over="ignore"):
                rounded = float(np.float32(number) if self.bits == 32 else number)
            return "0x" + struct.pack(">d", rounded).hex()
        if int(number) != number:
            raise TypeError(f"{number} is not a value of type {self}")
        half = 1 << (self.bits - 1)
        return str((int(number) + half) % (2 * half) - half)


f32, f64, boolean = Type("f", 32), Type("f", 64), Type("b", 1)
i8, i16, i32, i64 = (Type("i", bits) for bits in (8, 16, 32, 64))
u8, u16, u32, u64 = (Type("u", bits) for bits in (8, 16, 32, 64))
TYPES = {
    "float32": f32, "float64": f64, "bool": boolean,
    "int8": i8, "int16": i16, "int32": i32, "int64": i64,
    "uint8": u8, "uint16": u16, "uint32": u32, "uint64": u64,
}  # fmt: skip
_BY_DTYPE = {np.dtype(name): element for name, element in TYPES.items()}


def type_of(dtype: np.dtype) -> Type | None:
    """The element type for a NumPy dtype, or None if generated code cannot compute with it."""
    return _BY_DTYPE.get(dtype)


Operand: TypeAlias = "Value | int | float"


def _arithmetic(real: str, signed: str, unsigned: str, swap: bool = False) -> Callable[[Value, Operand], Value]:
    def operate(self: Value, other: Operand) -> Value:
        a, b = self.k.unify(other, self) if swap else self.k.unify(self, other)
        opcode = {"f": real, "i": signed}.get(a.type.kind, unsigned)
        if not opcode:
            raise TypeError(f"{real or signed} is not defined for {a.type}")
        return self.k.emit(a.type, f"{opcode} {a.typed}, {b.ref}")

    return operate


def _both_ways(real: str, signed: str, unsigned: str) -> tuple[Callable[[Value, Operand], Value], ...]:
    return _arithmetic(real, signed, unsigned), _arithmetic(real, signed, unsigned, swap=True)


def _comparison(real: str, signed: str, unsigned: str) -> Callable[[Value, Operand], Value]:
    def compare(self: Value, other: Operand) -> Value:
        a, b = self.k.unify(self, other)
        opcode = {"f": "fcmp " + real, "i": "icmp " + signed}.get(a.type.kind, "icmp " + unsigned)
        return self.k.emit(boolean.vector(a.type.lanes), f"{opcode} {a.typed}, {b.ref}")

    return compare


class Value:
    """An immutable scalar or vector. Scalars and Python numbers are broadcast; element types never change unasked.

    `//` and `%` are the machine's: they round towards zero and must not meet a zero divisor.
    """

    __slots__ = ("_ref", "k", "type")

    def __init__(self, k: Builder, type: Type, ref: str) -> None:
        self.k, self.type, self._ref = k, type, ref

    @property
    def ref(self) -> str:
        return self._ref

    @property
    def typed(self) -> str:
        return f"{self.type} {self.ref}"

    __add__, __radd__ = _both_ways("fadd", "add", "add")
    __sub__, __rsub__ = _both_ways("fsub", "sub", "sub")
    __mul__, __rmul__ = _both_ways("fmul", "mul", "mul")
    __truediv__, __rtruediv__ = _both_ways("fdiv", "", "")
    __floordiv__, __rfloordiv__ = _both_ways("", "sdiv", "udiv")
    __mod__, __rmod__ = _both_ways("frem", "srem", "urem")
    __and__, __rand__ = _both_ways("", "and", "and")
    __or__, __ror__ = _both_ways("", "or", "or")
    __xor__, __rxor__ = _both_ways("", "xor", "xor")
    __lshift__, __rlshift__ = _both_ways("", "shl", "shl")
    __rshift__, __rrshift__ = _both_ways("", "ashr", "lshr")
    __lt__ = _comparison("olt", "slt", "ult")
    __le__ = _comparison("ole", "sle", "ule")
    __gt__ = _comparison("ogt", "sgt", "ugt")
    __ge__ = _comparison("oge", "sge", "uge")
    __eq__ = _comparison("oeq", "eq", "eq")  # type: ignore[assignment]
    __ne__ = _comparison("une", "ne", "ne")  # type: ignore[assignment]

    def __bool__(self) -> bool:
        raise TypeError("a generated value has no truth in Python: use `with k.when(...)`, `k.select`, `&` or `|`")

    def __neg__(self) -> Value:
        return self.k.emit(self.type, f"fneg {self.typed}") if self.type.kind == "f" else 0 - self

    def __invert__(self) -> Value:
        return self ^ -1

    def __abs__(self) -> Value:
        if self.type.kind == "f":
            return self.k.intrinsic("fabs", self)
        return self.k.select(self < 0, -self, self) if self.type.kind == "i" else self

    def __divmod__(self, other: Operand) -> tuple[Value, Value]:
        return self // other, self % other

    def to(self, element: Type) -> Value:
        """Convert each lane. Floats that an integer type cannot hold give an unspecified integer."""
        source, target = self.type, element.vector(self.type.lanes)
        if target.kind == "b" and source.kind != "b":
            return self != 0
        if (source.kind == "f") == (target.kind == "f") and source.bits == target.bits:
            return Value(self.k, target, self.ref)
        if source.kind == "f" and target.kind != "f":
            if target.bits < 32:
                return self.to(i32).to(element)
            converted = self.k.emit(target, f"fpto{'s' if target.kind == 'i' else 'u'}i {self.typed} to {target}")
            return self.k.emit(target, f"freeze {converted.typed}")
        if source.kind == "f":
            opcode = "fpext" if target.bits > source.bits else "fptrunc"
        elif target.kind == "f":
            opcode = "sitofp" if source.kind == "i" else "uitofp"
        else:
            opcode = "trunc" if target.bits < source.bits else "sext" if source.kind == "i" else "zext"
        return self.k.emit(target, f"{opcode} {self.typed} to {target}")

    def view(self, element: Type) -> Value:
        """The same bits read as another element type."""
        target = element.vector(self.type.bits * self.type.lanes // element.bits)
        return self.k.emit(target, f"bitcast {self.typed} to {target}")

    def lane(self, index: Value | int) -> Value:
        """One element of a vector."""
        if self.type.lanes == 1:
            return self
        return self.k.emit(self.type.scalar, f"extractelement {self.typed}, {self.k.value(index).typed}")

    def with_lane(self, index: Value | int, element: Operand) -> Value:
        """A copy of a vector with one element replaced."""
        element = self.k.value(element, self.type.scalar)
        if self.type.lanes == 1:
            return element
        return self.k.emit(self.type, f"insertelement {self.typed}, {element.typed}, {self.k.value(index).typed}")


class Variable(Value):
    """A mutable value, which lives in a register. Each use reads its content at that point."""

    __slots__ = ()

    @property
    def ref(self) -> str:
        return self.get().ref

    def get(self) -> Value:
        """The present content, unaffected by later changes."""
        return self.k.emit(self.type, f"load {self.type}, ptr {self._ref}")

    def set(self, value: Operand) -> None:
        self.k.write(f"store {self.k.value(value, self.type).typed}, ptr {self._ref}")

    def __iadd__(self, other: Operand) -> Variable:
        self.set(self + other)
        return self

    def __isub__(self, other: Operand) -> Variable:
        self.set(self - other)
        return self

    def __imul__(self, other: Operand) -> Variable:  # type: ignore[misc]
        self.set(self * other)
        return self


class Pointer:
    """An address of elements. Offsets count elements, and nothing needs to be aligned."""

    __slots__ = ("element", "k", "ref")

    def __init__(self, k: Builder, element: Type, ref: str) -> None:
        self.k, self.element, self.ref = k, element, ref

    def __add__(self, offset: Value | int) -> Pointer:
        if isinstance(offset, int) and offset == 0:
            return self
        index = self.k.value(offset).to(i64)
        moved = self.k.emit(i64, f"getelementptr {self._stored(1)}, ptr {self.ref}, {index.typed}")
        return Pointer(self.k, self.element, moved.ref)

    def __sub__(self, offset: Value | int) -> Pointer:
        return self + -offset

    def __getitem__(self, offset: Value | int) -> Value:
        return self.load(offset, lanes=1)

    def __setitem__(self, offset: Value | int, value: Operand) -> None:
        self.store(offset, self.k.value(value, None if isinstance(value, Value) else self.element))

    def cast(self, element: Type) -> Pointer:
        return Pointer(self.k, element, self.ref)

    @property
    def address(self) -> Value:
        return self.k.emit(i64, f"ptrtoint ptr {self.ref} to i64")

    def load(
        self, offset: Value | int = 0, mask: Value | None = None, *, lanes: int | None = None, fill: Operand = 0
    ) -> Value:
        """A vector, by default one register wide. Lanes where `mask` is false touch no memory and hold `fill`."""
        k, source = self.k, (self + offset).ref
        stored = self._stored(lanes or (k.lanes_of(self.element) if mask is None else mask.type.lanes))
        if mask is None:
            return k.emit(stored, f"load {stored}, ptr {source}, align {stored.itemsize}").to(self.element)
        if stored.lanes == 1:
            result = k.variable(k.value(fill, self.element))
            with k.when(mask):
                result.set(self[offset])
            return result.get()
        mask, fill = k.splat(mask, stored.lanes), k.value(fill, stored)
        arguments = (f"ptr {source}", f"i32 {stored.itemsize}", mask.typed, fill.typed)
        return k.call(f"llvm.masked.load.{stored.mangled}.p0", stored, *arguments).to(self.element)

    def broadcast(self, offset: Value | int = 0, lanes: int | None = None) -> Value:
        """One element in every lane."""
        return self.k.splat(self[offset], lanes)

    def store(self, offset: Value | int, value: Value, mask: Value | None = None) -> None:
        """Write a scalar or vector. Lanes where `mask` is false touch no memory."""
        if value.type.scalar != self.element:
            raise TypeError(f"cannot store {value.type!r} through a pointer to {self.element!r}")
        k, target = self.k, (self + offset).ref
        stored = self._stored(value.type.lanes)
        if mask is None:
            k.write(f"store {value.to(stored).typed}, ptr {target}, align {stored.itemsize}")
        elif stored.lanes == 1:
            with k.when(mask):
                self.store(offset, value)
        else:
            arguments = (f"ptr {target}", f"i32 {stored.itemsize}", k.splat(mask, stored.lanes).typed)
            k.call(f"llvm.masked.store.{stored.mangled}.p0", None, value.to(stored).typed, *arguments)

    def gather(self, offsets: Value, mask: Value | None = None, fill: Operand = 0) -> Value:
        """The elements at a vector of offsets."""
        if offsets.type.lanes == 1:
            return self.load(offsets, mask, lanes=1, fill=fill)
        stored = self._stored(offsets.type.lanes)
        name = f"llvm.masked.gather.{stored.mangled}.v{stored.lanes}p0"
        return self.k.call(name, stored, *self._spread(offsets, mask), self.k.value(fill, stored).typed).to(
            self.element
        )

    def scatter(self, offsets: Value, value: Value, mask: Value | None = None) -> None:
        """Write each lane at its own offset, in the order of the lanes."""
        if offsets.type.lanes == 1:
            return self.store(offsets, value, mask)
        stored = self._stored(offsets.type.lanes)
        name = f"llvm.masked.scatter.{stored.mangled}.v{stored.lanes}p0"
        self.k.call(name, None, value.to(stored).typed, *self._spread(offsets, mask))

    def prefetch(self, offset: Value | int = 0, *, level: int = 1, write: bool = False) -> None:
        """Ask for a line in the cache of that level. Any address is allowed."""
        source = f"ptr {(self + offset).ref}"
        self.k.call("llvm.prefetch.p0", None, source, f"i32 {int(write)}", f"i32 {4 - level}", "i32 1")

    def _stored(self, lanes: int) -> Type:
        return (u8 if self.element.kind == "b" else self.element).vector(lanes)

    def _spread(self, offsets: Value, mask: Value | None) -> tuple[str, str, str]:
        lanes = offsets.type.lanes
        places = self.k.emit(i64, f"getelementptr {self._stored(1)}, ptr {self.ref}, {offsets.typed}")
        mask = self.k.value(True if mask is None else mask, boolean.vector(lanes))
        return f"<{lanes} x ptr> {places.ref}", f"i32 {self.element.itemsize}", mask.typed
