"""`oarlock cache`."""

from __future__ import annotations

import argparse
import contextlib
import os

from oarlock import system
from oarlock.backends.cpu.codegen import jit
from oarlock.compiler import cache
from oarlock_cli.report import Report


def show(options: argparse.Namespace) -> Report:
    sizes = {}
    for path in cache.entries():
        with contextlib.suppress(FileNotFoundError):  # another process has just replaced or trimmed it
            sizes[path] = path.stat().st_size
    models, total = [path.suffix for path in sizes].count(cache.MODEL), sum(sizes.values())
    existing = next(folder for folder in (cache.folder(), *cache.folder().absolute().parents) if os.path.exists(folder))
    facts = {"folder": str(cache.folder()), "kernels": len(sizes) - models, "models": models, "bytes": total}
    facts |= {"limit": cache.MAX_BYTES, "writable": os.access(existing, os.W_OK)}
    line = f"{facts['kernels']} kernels and {models} models, {total / 2**20:.1f} of at most {cache.MAX_BYTES >> 20} MB"
    line += f", in {cache.folder()}"
    facts["trusted"] = existing != cache.folder() or system.is_trusted(existing.stat())
    line += ", which is read-only" * (not facts["writable"])
    return Report(facts, [line + "; it is not used, since other users can write to it" * (not facts["trusted"])])


def clear(options: argparse.Namespace) -> Report:
    paths = cache.entries()
    for path in paths:
        path.unlink(missing_ok=True)
    return Report({"removed": len(paths)}, [f"removed {len(paths)} files from {cache.folder()}"])


def warm(options: argparse.Namespace) -> Report:
    from oarlock_cli import bench

    if not show(options).facts["writable"]:
        raise PermissionError(f"{cache.folder()} is read-only; set OARLOCK_CACHE_DIR to another folder")
    bench.Workload(options).warm()
    cache.share()
    now = show(options)
    return Report(
        {"compiled": jit.statistics.compiled, **now.facts}, [f"compiled {jit.statistics.compiled}; {now.lines[0]}"]
    )
