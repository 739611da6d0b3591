"""Runs the C++ compiler: the one that `CXX` names, or else `c++`. It must take GCC's options."""

from __future__ import annotations

import hashlib
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from oarlock import system
from paddle.sysconfig import get_include

_FLAGS = ("-std=c++17", "-O3", "-fPIC", "-fvisibility=hidden", "-w")
# MinGW's own libraries are linked in, since Python does not look for DLLs on the path.
_RUNTIME_FLAGS = ("-static-libgcc", "-Wl,-Bstatic") if sys.platform == "win32" else ()


class BuildError(RuntimeError):
    """The compiler failed. The message holds what it printed."""


class Build:
    """Some sources, and the user's flags for compiling and for linking them."""

    def __init__(self, sources: Sequence[str], flags: Sequence[str], link_flags: Sequence[str], verbose: bool) -> None:
        self.sources, self.link_flags, self.verbose = [*map(os.path.abspath, sources)], list(link_flags), verbose
        self.flags = [*_FLAGS, f"-I{get_include()}", *flags]
        self.compiler = shlex.split(os.environ.get("CXX") or "c++", posix=os.name == "posix")
        if not self.sources:
            raise ValueError("a C++ extension needs at least one source")
        for source in self.sources:
            if source.endswith(".cu"):
                raise NotImplementedError(f"C++ operators run on the CPU; leave out the CUDA source {source}")
            if not os.path.isfile(source):
                raise FileNotFoundError(f"the source {source} does not exist")

    def _run(self, *arguments: str) -> bytes:
        command = [*self.compiler, *arguments]
        if self.verbose:
            print(shlex.join(command), file=sys.stderr)
        try:
            done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL)
        except FileNotFoundError:
            raise BuildError(f"there is no compiler {command[0]!r}: install GCC or Clang, or name one in CXX") from None
        if done.returncode:
            raise BuildError(f"this command failed:\n{shlex.join(command)}\n{done.stderr.decode(errors='replace')}")
        return done.stdout

    def digest(self) -> str:
        """Changes with the flags, the sources, and every header that they include."""
        digest = hashlib.sha256(repr((self.compiler, self.flags, self.link_flags)).encode())
        digest.update(self._run(*self.flags, "-E", *self.sources))
        return digest.hexdigest()[:16]

    def write(self, library: Path) -> None:
        """Compiles the sources side by side. The library appears whole or not at all."""
        library.parent.mkdir(parents=True, exist_ok=True)
        with (
            tempfile.TemporaryDirectory(dir=library.parent) as folder,
            ThreadPoolExecutor(system.usable_cores()) as pool,
        ):
            objects = [os.path.join(folder, f"{number}.o") for number in range(len(self.sources))]
            list(pool.map(lambda source, out: self._run(*self.flags, "-c", source, "-o", out), self.sources, objects))
            linked = os.path.join(folder, "linked.so")  # MinGW would add .exe to a name with no suffix
            self._run(*self.flags, "-shared", *objects, *self.link_flags, *_RUNTIME_FLAGS, "-o", linked)
            os.replace(linked, library)
