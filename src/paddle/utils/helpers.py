"""Small conveniences."""

from __future__ import annotations

import functools
import importlib
import types
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any

_DISTRIBUTIONS = {"cv2": "opencv-python", "PIL": "pillow", "sklearn": "scikit-learn", "yaml": "PyYAML"}


def try_import(module_name: str, err_msg: str | None = None) -> types.ModuleType:
    """Import an optional module, or raise an ImportError that says what to install."""
    try:
        return importlib.import_module(module_name)
    except ImportError as error:
        top = module_name.partition(".")[0]
        raise ImportError(err_msg or f"{module_name} is needed: pip install {_DISTRIBUTIONS.get(top, top)}") from error


def deprecated(update_to: str = "", since: str = "", reason: str = "", level: int = 0) -> Callable[[Any], Any]:
    """A decorator for an outdated function. At level 0 it only says so in the docstring; 1 warns, and 2 raises."""

    def decorate(function: Any) -> Any:
        details = {" since ": since, "; use ": update_to, ": ": reason}
        note = f"{function.__name__} is deprecated" + "".join(lead + text for lead, text in details.items() if text)
        function.__doc__ = f"{note}\n\n{function.__doc__ or ''}"

        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            if level == 2:
                raise RuntimeError(note)
            warnings.warn(note, DeprecationWarning, stacklevel=2)
            return function(*args, **kwargs)

        return call if level else function

    return decorate


def batch(reader: Callable[[], Iterable[Any]], batch_size: int, drop_last: bool = False) -> Callable[[], Any]:
    """Turns a function that yields samples into one that yields lists of `batch_size` of them."""
    if int(batch_size) <= 0:
        raise ValueError(f"batch_size must be positive, not {batch_size}")

    def batches() -> Iterator[list[Any]]:
        samples = []
        for sample in reader():
            samples.append(sample)
            if len(samples) == int(batch_size):
                yield samples
                samples = []
        if samples and not drop_last:
            yield samples

    return batches


def disable_signal_handler() -> None:
    """Has nothing to do: Oarlock installs no signal handler."""
