"""Models from a folder with a `hubconf.py`, whose public functions are the entry points. That file is run as code."""

from __future__ import annotations

import builtins
import hashlib
import importlib.util
import os
import re
import runpy
import sys
import urllib.parse
from collections.abc import Callable
from typing import Any

import paddle
from paddle._arguments import checked_choice, refuse_given
from paddle.utils import download

__all__ = ["help", "list", "load", "load_state_dict_from_url"]

HUB_DIR = os.path.expanduser("~/.cache/paddle/hub")
_DEFAULT_BRANCHES = {"github": "main", "gitee": "master"}


def _folder(repo_dir: str, source: str, force_reload: bool) -> str:
    if checked_choice("hub", "source", source, ("local", *_DEFAULT_BRANCHES)) == "local":
        return os.fspath(repo_dir)
    refuse_given("hub", force_reload=force_reload)
    if not (parts := re.fullmatch(r"([\w.-]+)/([\w.-]+)(?::([\w./-]+))?", repo_dir)):
        raise ValueError(f"a repository is named as owner/name or owner/name:branch, not as {repo_dir!r}")
    branch = (parts[3] or _DEFAULT_BRANCHES[source]).replace("/", "_")
    if not os.path.isdir(folder := os.path.join(HUB_DIR, f"{parts[1]}_{parts[2]}_{branch}")):
        raise FileNotFoundError(f"hub downloads no code: clone {repo_dir} into {folder}, or use source='local'")
    return folder


def _entries(repo_dir: str, source: str, force_reload: bool) -> dict[str, Callable[..., Any]]:
    folder = _folder(repo_dir, source, force_reload)
    sys.path.insert(0, folder)
    try:
        names = runpy.run_path(os.path.join(folder, "hubconf.py"), run_name="hubconf")
    finally:
        sys.path.remove(folder)
    if missing := [name for name in names.get("dependencies") or () if importlib.util.find_spec(name) is None]:
        raise RuntimeError(f"{repo_dir} needs these packages, which are not installed: {', '.join(missing)}")
    return {name: thing for name, thing in sorted(names.items()) if callable(thing) and not name.startswith("_")}


def _entry(repo_dir: str, model: str, source: str, force_reload: bool) -> Callable[..., Any]:
    if model not in (entries := _entries(repo_dir, source, force_reload)):
        raise RuntimeError(f"{repo_dir} has no model {model!r}; it has {', '.join(entries) or 'none'}")
    return entries[model]


def list(repo_dir: str, source: str = "github", force_reload: bool = False) -> builtins.list[str]:
    """The names of the models in a folder (`source="local"`), or in the cached copy of a repository."""
    return [*_entries(repo_dir, source, force_reload)]


def help(repo_dir: str, model: str, source: str = "github", force_reload: bool = False) -> str | None:
    """A model's docstring."""
    return _entry(repo_dir, model, source, force_reload).__doc__


def load(repo_dir: str, model: str, source: str = "github", force_reload: bool = False, **kwargs: Any) -> Any:
    """Calls a model's entry point with `kwargs`."""
    return _entry(repo_dir, model, source, force_reload)(**kwargs)


def load_state_dict_from_url(
    url: str,
    model_dir: str | None = None,
    check_hash: bool = False,
    file_name: str | None = None,
    map_location: str | None = None,
) -> Any:
    """`paddle.load` of a file, which is downloaded unless `model_dir` has it.

    With `check_hash` its name must end in `-DIGITS.suffix`, where the digits begin its SHA-256 sum.
    `map_location` is a device, or "numpy" for arrays.
    """
    name = file_name or os.path.basename(urllib.parse.urlsplit(url).path)
    if not download.is_url(url) or not name:
        raise ValueError(f"{url!r} is not the HTTP or HTTPS address of a file")
    if not os.path.isfile(path := os.path.join(model_dir or os.path.join(HUB_DIR, "checkpoints"), name)):
        download._download(url, path, None)
    if check_hash:
        with open(path, "rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        if not (digits := re.search(r"-([0-9a-f]+)\.", name)) or not digest.startswith(digits[1]):
            raise RuntimeError(f"the SHA-256 sum of {path} is {digest}, and its name does not hold the start of that")
    if map_location in ("numpy", "np"):
        return paddle.load(path, return_numpy=True)
    with paddle.device_guard(map_location):
        return paddle.load(path)
