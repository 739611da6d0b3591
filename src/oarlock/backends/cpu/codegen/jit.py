"""Compiles generators to machine code, once for each set of parameters, and loads it into this process."""

from __future__ import annotations

import functools
import itertools
import json
import pickle
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Concatenate, Generic, NamedTuple, ParamSpec

from oarlock import system
from oarlock.backends.cpu import isa
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.sources import source_digest
from oarlock.compiler import cache
from oarlock.core.symbolic.integers import fixed

Parameters = ParamSpec("Parameters")
_QUIET_SECONDS = 1.5
_HAS_JITLINK = sys.platform != "win32"


class Loaded(NamedTuple):
    """Machine code, which stays for the life of the process."""

    address: int
    signature: tuple[tuple[str, str], ...]


@dataclass
class Statistics:
    """What this process has done to get its kernels."""

    compiled: int = 0
    loaded_from_disk: int = 0
    seconds: float = 0.0


statistics = Statistics()
_lock = threading.RLock()
# A child must not inherit LLVM in the middle of another thread's compilation.
system.around_fork(before=_lock.acquire, in_parent=_lock.release, in_child=_lock.release)


class Kernel:
    """A generator with its parameters. It is compiled, or read from the cache, when it is first loaded."""

    def __init__(self, generator: kernel[Any], level: isa.Isa, parameters: tuple[Any, ...]) -> None:
        self.generator, self.level, self.parameters, self.name = generator, level, parameters, generator.__name__
        self._loaded: Loaded | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return StoredKernel, (self.name, self._key(), pickle.dumps((self.generator, self.level, self.parameters)))

    def load(self) -> Loaded:
        if self._loaded is None:
            with _lock:
                self._loaded = self._loaded or self._obtain()
        return self._loaded

    def assembly(self) -> str:
        """The machine code as text, for reading."""
        with _lock:
            return str(_machine(self.level).emit_assembly(_optimized(self._built())))

    def _built(self) -> Builder:
        k = Builder(self.level)
        self.generator.generate(k, *self.parameters)
        return k

    def _key(self) -> str | None:
        """Its name in the cache, if it has one that other processes would give to the same code alone."""
        generator = self.generator
        sources = (source_digest(generator.__module__), source_digest(__name__))
        key = repr((generator.__module__, generator.__qualname__, self.parameters, self.level, sources, target()))
        return key if all(sources) and "<locals>" not in key and " at 0x" not in key else None

    def _obtain(self) -> Loaded:
        started, key = time.perf_counter(), self._key()
        loaded = _from_cache(key)
        if loaded is None:
            k = self._built()
            payload = json.dumps(k.signature).encode() + b"\n" + _machine(self.level).emit_object(_optimized(k))
            statistics.compiled += 1
            _show_progress()
            if key:
                cache.write(key, payload)
            loaded = _linked(payload)
        statistics.seconds += time.perf_counter() - started
        return loaded


class StoredKernel:
    """A kernel of a stored template. Its generator is imported only if the cache has lost its code."""

    def __init__(self, name: str, key: str | None, pickled: bytes) -> None:
        self.name, self._key, self._pickled = name, key, pickled

    def load(self) -> Loaded:
        with _lock:
            if self._key not in _stored and (loaded := _from_cache(self._key)):
                _stored[self._key] = loaded
            if self._key in _stored:
                return _stored[self._key]
        generator, level, parameters = pickle.loads(self._pickled)
        return generator.at_level(level, parameters).load()  # type: ignore[no-any-return]


_stored: dict[str | None, Loaded] = {}


def _from_cache(key: str | None) -> Loaded | None:
    payload = cache.read(key) if key else None
    statistics.loaded_from_disk += payload is not None
    return None if payload is None else _linked(payload.tobytes())


def _linked(payload: bytes) -> Loaded:
    signature, _, image = payload.partition(b"\n")
    return Loaded(_link(image), tuple(map(tuple, json.loads(signature))))


class kernel(Generic[Parameters]):
    """Decorates `generate(k, *parameters)`. Calling the result with the parameters gives the `Kernel`.

    The parameters and the instruction set must decide the code, and their `repr` must tell them apart: use numbers,
    strings, None and (named) tuples of those. A symbolic size among them is fixed.
    """

    def __init__(self, generate: Callable[Concatenate[Builder, Parameters], None]) -> None:
        self.generate = generate
        self._kernels: dict[Any, Kernel] = {}
        self.__doc__, self.__module__ = generate.__doc__, generate.__module__
        self.__name__, self.__qualname__ = generate.__name__, generate.__qualname__

    def __reduce__(self) -> str:
        return self.__qualname__

    def __call__(self, *args: Parameters.args, **kwargs: Parameters.kwargs) -> Kernel:
        assert not kwargs, "a kernel's parameters are positional"
        return self.at_level(isa.current(), args)

    def at_level(self, level: isa.Isa, parameters: tuple[Any, ...]) -> Kernel:
        found = self._kernels.get((level.name, parameters))
        if found is None:
            parameters = fixed(parameters)
            found = self._kernels.setdefault((level.name, parameters), Kernel(self, level, parameters))
        return found


def _show_progress() -> None:
    """On a terminal, once compiling has taken a while. The cursor goes back, so that the next output replaces it."""
    if statistics.seconds > _QUIET_SECONDS and sys.stderr is not None and sys.stderr.isatty():
        erase = "" if sys.platform == "win32" else "\x1b[K"  # which its older console would print
        print(f"compiling kernels, once for this processor: {statistics.compiled}{erase}", end="\r", file=sys.stderr)


@functools.cache
def _llvm() -> Any:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm


@functools.cache
def target() -> tuple[Any, ...]:
    """The system, the processor and the compiler, on which all generated code depends."""
    llvm = _llvm()
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), llvm.llvm_version_info, isa.caches()


@functools.cache
def _machine(level: isa.Isa) -> Any:
    system_target = _llvm().Target.from_triple(target()[0])
    features = ",".join("+" + feature for feature in level.features)
    # JITLink reaches the C library through stubs. RuntimeDyld may put anything anywhere, so it needs whole addresses.
    reloc, codemodel = ("pic", "small") if _HAS_JITLINK else ("static", "jitdefault")
    return system_target.create_target_machine(features=features, opt=2, reloc=reloc, codemodel=codemodel, jit=True)


def _optimized(k: Builder) -> Any:
    """Generators vectorise and unroll for themselves, so a few clean-up passes are enough."""
    llvm, machine = _llvm(), _machine(k.isa)
    width = 8 * k.isa.vector_bytes
    attributes = f'"min-legal-vector-width"="{width}" "prefer-vector-width"="{width}"'
    module = llvm.parse_assembly(k.text(attributes))
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    passes = llvm.create_new_module_pass_manager()
    passes.add_sroa_pass()
    passes.add_new_gvn_pass()
    passes.add_instruction_combine_pass()
    passes.add_simplify_cfg_pass()
    passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))
    return module


@functools.cache
def _linker() -> Any:
    return _llvm().create_lljit_compiler(use_jit_link=_HAS_JITLINK)


_libraries: list[Any] = []
_serials = itertools.count()  # a link that was interrupted has used up its name


def _link(image: bytes) -> int:
    builder = _llvm().JITLibraryBuilder().add_object_img(image).add_current_process().export_symbol("entry")
    library = builder.link(_linker(), f"kernel{next(_serials)}")
    library.detach()  # workers may still be spinning in generated code when the interpreter exits
    _libraries.append(library)
    return int(library["entry"])
