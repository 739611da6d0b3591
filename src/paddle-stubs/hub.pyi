# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import typing as _t

def help(repo_dir: _b.str, model: _b.str, source: _b.str = 'github', force_reload: _b.bool = False) -> _b.str | None:
    """A model's docstring."""
def list(repo_dir: _b.str, source: _b.str = 'github', force_reload: _b.bool = False) -> _t.Any:
    """The names of the models in a folder (`source="local"`), or in the cached copy of a repository."""
def load(repo_dir: _b.str, model: _b.str, source: _b.str = 'github', force_reload: _b.bool = False, **kwargs: _t.Any) -> _t.Any:
    """Calls a model's entry point with `kwargs`."""
def load_state_dict_from_url(url: _b.str, model_dir: _b.str | None = None, check_hash: _b.bool = False, file_name: _b.str | None = None, map_location: _b.str | None = None) -> _t.Any:
    """`paddle.load` of a file, which is downloaded unless `model_dir` has it.

    With `check_hash` its name must end in `-DIGITS.suffix`, where the digits begin its SHA-256 sum.
    `map_location` is a device, or "numpy" for arrays."""
