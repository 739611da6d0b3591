# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.utils.cpp_extension import compiling as compiling
from paddle.utils.cpp_extension import cpp_extension as cpp_extension
from paddle.utils.cpp_extension import extension_utils as extension_utils
from paddle.utils.cpp_extension import packaging as packaging
import builtins as _b
import collections.abc as _abc
import typing as _t

class BuildExtension:
    """Builds an extension's library, and beside it the module that loads it."""
    def __init__(self, *args: _t.Any, **kwargs: _t.Any) -> None: ...
    @_b.classmethod
    def with_options(cls, no_python_abi_suffix: _b.bool = True, output_dir: _b.str | None = None) -> _t.Any:
        """The class itself: a library never depends on Python's version. `--build-lib` chooses the folder."""
    def get_ext_filename(self, fullname: _b.str) -> _b.str: ...
    def build_extension(self, ext: _t.Any) -> None: ...
    def run(self) -> None: ...
    def get_outputs(self) -> _b.list[_b.str]: ...
def CppExtension(sources: _abc.Sequence[_b.str], *args: _t.Any, **kwargs: _t.Any) -> _t.Any:
    """A `setuptools.Extension` for `setup`, which gives it its name. `extra_compile_args` may be `{"cxx": flags}`."""
def get_build_directory(verbose: _b.bool = False) -> _b.str:
    """Where `load` builds by default: `PADDLE_EXTENSION_DIR`, or else a folder in the user's cache."""
def load(name: _b.str, sources: _abc.Sequence[_b.str], extra_cxx_cflags: _abc.Sequence[_b.str] | None = None, extra_cuda_cflags: _abc.Sequence[_b.str] | None = None, extra_ldflags: _abc.Sequence[_b.str] | None = None, extra_include_paths: _abc.Sequence[_b.str] | None = None, extra_library_paths: _abc.Sequence[_b.str] | None = None, build_directory: _b.str | None = None, verbose: _b.bool = False) -> _t.Any:
    """Builds `sources`, unless they were built before, and gives a module with a function for each operator.

    The library is also left at `build_directory/name/name.so`, for `load_op_meta_info_and_register_op`."""
def setup(**attr: _t.Any) -> None:
    """`setuptools.setup` for one `CppExtension`, whose operators become the functions of the module `name`."""
