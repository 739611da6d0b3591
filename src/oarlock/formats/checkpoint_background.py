"""Files that are written in the background, one after another."""

from __future__ import annotations

import atexit
import os
import sys
import threading
from collections import deque
from typing import Any

from oarlock import system
from oarlock.formats.atomic import replacing


class _Unflushable:
    """Stands for `sys.stderr`. Python ends with status 120 if its last flush of that fails.

    An exit handler has no other say over the status, but for `os._exit`, which would lose what open files still buffer.
    """

    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def flush(self) -> None:
        self._stream.flush()
        if sys.is_finalizing():
            raise OSError


class _Background:
    def __init__(self) -> None:
        self._forget()
        system.around_fork(in_child=self._forget)
        atexit.register(self._fail_the_process)

    def _fail_the_process(self) -> None:
        if self.failures:
            sys.stderr = _Unflushable(sys.stderr)

    def _forget(self) -> None:
        self.lock = threading.Lock()
        self.latest: threading.Thread | None = None
        self.writing: dict[str, threading.Thread] = {}  # the last write of each path
        self.failures: deque[Exception] = deque()

    def write(self, path: str, content: bytes) -> None:
        """Replace `path` once all earlier writes are done. The interpreter waits for it before it exits."""
        path = os.path.realpath(path)  # the working folder may change meanwhile
        with self.lock:
            thread = threading.Thread(target=self._write, args=(path, content, self.latest), daemon=False)
            thread.start()
            self.writing = {other: writer for other, writer in self.writing.items() if writer.is_alive()}
            self.latest = self.writing[path] = thread

    def _write(self, path: str, content: bytes, previous: threading.Thread | None) -> None:
        if previous is not None:
            previous.join()
        try:
            with replacing(path) as file:
                file.write(content)
        except Exception as error:
            error.add_note(f"Raised while saving {path} in the background")
            self.failures.append(error.with_traceback(None))
            print(f"{path} was not saved: {error}", file=sys.stderr)  # the program may never ask

    def wait(self, path: str | None = None) -> None:
        """Wait for the writes of one path, or for all."""
        thread = self.latest if path is None else self.writing.get(os.path.realpath(path))
        if thread is not None:
            thread.join()

    def raise_failure(self) -> None:
        """Raise the oldest failure that has not been raised yet."""
        if self.failures:
            raise self.failures.popleft()


background = _Background()
