"""The two ways to build operators: `load` while a program runs, and `setup` for a package."""

from __future__ import annotations

import contextlib
import importlib
import os
import shutil
import sys
import types
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from oarlock.formats.atomic import replacing
from paddle._arguments import refuse_given
from paddle._lazy import lazy_names
from paddle.utils.cpp_extension.compiling import Build
from paddle.utils.cpp_extension.extension_utils import get_build_directory, module_of

CUDA_HOME = None

__getattr__ = lazy_names(__name__, {"utils.cpp_extension.packaging": "BuildExtension"})

# Libraries count on Paddle to have imported setuptools. After pip, it imports only with the standard distutils.
if "pip" in sys.modules and sys.version_info < (3, 12):
    from unittest import mock

    with mock.patch.dict(os.environ, SETUPTOOLS_USE_DISTUTILS="stdlib"), contextlib.suppress(ImportError):
        importlib.import_module("setuptools")


def load(
    name: str,
    sources: Sequence[str],
    extra_cxx_cflags: Sequence[str] | None = None,
    extra_cuda_cflags: Sequence[str] | None = None,
    extra_ldflags: Sequence[str] | None = None,
    extra_include_paths: Sequence[str] | None = None,
    extra_library_paths: Sequence[str] | None = None,
    build_directory: str | None = None,
    verbose: bool = False,
) -> types.ModuleType:
    """Builds `sources`, unless they were built before, and gives a module with a function for each operator.

    The library is also left at `build_directory/name/name.so`, for `load_op_meta_info_and_register_op`.
    """
    if not name.isidentifier():
        raise ValueError(f"an extension's name must be fit for a module, and {name!r} is not")
    if isinstance(sources, str | os.PathLike):
        raise TypeError(f"sources must be a list of paths, as in [{sources!r}]")
    flags = [*(f"-I{path}" for path in extra_include_paths or ()), *(extra_cxx_cflags or ())]
    link_flags = [*(f"-L{path}" for path in extra_library_paths or ()), *(extra_ldflags or ())]
    build, folder = Build(sources, flags, link_flags, verbose), Path(build_directory or get_build_directory(), name)
    # A process loads a path only once, so each version of the sources has a file of its own.
    if not (library := folder / f"{name}-{build.digest()}.so").exists():
        build.write(library)
    with library.open("rb") as built, replacing(str(folder / f"{name}.so")) as latest:
        shutil.copyfileobj(built, latest)
    return module_of(name, library)


def CppExtension(sources: Sequence[str], *args: Any, **kwargs: Any) -> Any:
    """A `setuptools.Extension` for `setup`, which gives it its name. `extra_compile_args` may be `{"cxx": flags}`."""
    import setuptools

    if isinstance(flags := kwargs.get("extra_compile_args"), dict):
        kwargs["extra_compile_args"] = list(flags.get("cxx", ()))
    return setuptools.Extension(kwargs.pop("name", "operators"), [*map(os.fspath, sources)], *args, **kwargs)


def setup(**attr: Any) -> None:
    """`setuptools.setup` for one `CppExtension`, whose operators become the functions of the module `name`."""
    import setuptools

    extensions = given if isinstance(given := attr.get("ext_modules"), list | tuple) else [given]
    if not attr.get("name") or not extensions or extensions[0] is None:
        raise ValueError("cpp_extension.setup needs a name, and a CppExtension as ext_modules")
    refuse_given("cpp_extension.setup", **{"more than one extension": len(extensions) > 1})
    extensions[0].name = attr["name"]
    commands = {"build_ext": __getattr__("BuildExtension"), **attr.get("cmdclass", {})}
    setuptools.setup(**{"packages": [], **attr, "ext_modules": [*extensions], "cmdclass": commands, "zip_safe": False})
