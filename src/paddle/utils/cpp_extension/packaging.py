"""The command of setuptools that builds operators."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from setuptools.command.build_ext import build_ext

from paddle._arguments import refuse_given
from paddle.utils.cpp_extension.compiling import Build
from paddle.utils.cpp_extension.extension_utils import INSTALLED_SUFFIX

_MODULE = '''"""C++ operators, from the library beside this file."""

from paddle.utils.cpp_extension.extension_utils import operators_beside

globals().update(operators_beside(__file__))
'''


class BuildExtension(build_ext):
    """Builds an extension's library, and beside it the module that loads it."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)

    @classmethod
    def with_options(cls, no_python_abi_suffix: bool = True, output_dir: str | None = None) -> type[BuildExtension]:
        """The class itself: a library never depends on Python's version. `--build-lib` chooses the folder."""
        refuse_given("BuildExtension", no_python_abi_suffix=not no_python_abi_suffix, output_dir=bool(output_dir))
        return cls

    def get_ext_filename(self, fullname: str) -> str:
        return os.path.join(*fullname.split(".")) + INSTALLED_SUFFIX

    def build_extension(self, ext: Any) -> None:
        flags = [f"-I{folder}" for folder in ext.include_dirs] + [f"-U{name}" for name in ext.undef_macros]
        flags += [f"-D{name}" if value is None else f"-D{name}={value}" for name, value in ext.define_macros]
        link_flags = [*ext.extra_objects, *(f"-L{folder}" for folder in ext.library_dirs)]
        link_flags += [f"-Wl,-rpath,{folder}" for folder in ext.runtime_library_dirs]
        link_flags += [*(f"-l{name}" for name in ext.libraries), *ext.extra_link_args]
        build = Build(ext.sources, [*flags, *ext.extra_compile_args], link_flags, bool(self.verbose))
        build.write(Path(self.get_ext_fullpath(ext.name)))

    def _modules(self) -> list[str]:
        return [self.get_ext_fullpath(ext.name).removesuffix(INSTALLED_SUFFIX) + ".py" for ext in self.extensions]

    def run(self) -> None:
        super().run()
        for module in self._modules():
            Path(module).write_text(_MODULE, encoding="utf-8")

    def get_outputs(self) -> list[str]:
        return [*super().get_outputs(), *self._modules()]
