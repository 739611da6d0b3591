"""Starting other processes, handing them descriptors, and ending with them."""

import contextlib
import errno
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

if TYPE_CHECKING:
    import socket

if sys.platform == "win32":
    import msvcrt

    from oarlock.system import win32


def around_fork(
    *,
    before: Callable[[], object] = lambda: None,
    in_parent: Callable[[], object] = lambda: None,
    in_child: Callable[[], object],
) -> None:
    """Register what to do when this process forks, on systems where it can."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=before, after_in_parent=in_parent, after_in_child=in_child)


def bequeath(descriptor: int) -> str:
    """Let the processes that this one starts inherit a descriptor. Returns the word that they give to `inherit`."""
    os.set_inheritable(descriptor, True)
    if sys.platform == "win32":
        return str(msvcrt.get_osfhandle(descriptor))
    return str(descriptor)


def inherit(word: str) -> int:
    """The descriptor from `bequeath`, which goes no further."""
    descriptor = int(word)
    if sys.platform == "win32":
        descriptor = msvcrt.open_osfhandle(descriptor, 0)
    os.set_inheritable(descriptor, False)
    return descriptor


def socket_pair() -> tuple["socket.socket", "socket.socket"]:
    """Two connected sockets that send each message at once. On Windows they use TCP, within this host."""
    import socket

    pair = socket.socketpair()
    for end in pair if sys.platform == "win32" else ():
        end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return pair


def send_with_descriptor(channel: "socket.socket", data: memoryview, descriptor: int) -> int:
    """Send a copy of an open descriptor with the start of `data`, and return the number of bytes sent."""
    import socket

    try:
        return socket.send_fds(channel, [data], [descriptor])
    except OSError as error:
        if sys.platform == "darwin" and error.errno == errno.EMSGSIZE:  # its word for a buffer with no room just now
            raise BlockingIOError from error
        raise


def receive_with_descriptor(channel: "socket.socket", size: int) -> tuple[bytes, int | None]:
    """Receive up to `size` bytes and the descriptor that was sent with them, if any."""
    if sys.platform == "win32":
        return channel.recv(size), None
    import socket

    data, descriptors, _, _ = socket.recv_fds(channel, size, 1)
    return data, descriptors[0] if descriptors else None


def die_when_closed(lifeline: "socket.socket") -> None:
    """End this process once the other end of a silent socket closes. On Linux, even if it is stuck in native code."""
    import selectors
    import signal
    import threading

    def wait_and_exit() -> None:
        with contextlib.suppress(OSError), selectors.DefaultSelector() as watch:  # Linux sends no signal during `recv`
            watch.register(lifeline, selectors.EVENT_READ)
            watch.select()
        os._exit(1)

    lifeline.setblocking(True)
    if sys.platform == "linux":  # the kernel sends the signal, so it needs no turn of the interpreter
        import fcntl

        fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
    threading.Thread(target=wait_and_exit, daemon=True).start()


def end_with_this_process(pid: int) -> None:
    """On Windows, have the system kill a child when this process ends, however that happens."""
    if sys.platform == "win32":
        with contextlib.suppress(OSError):  # it has ended already
            win32.add_to_job(pid)


def replace_process(command: list[str]) -> NoReturn:
    """Become `command`. Windows has no such call, so there this process waits for it and takes its status."""
    if sys.platform != "win32":
        os.execv(command[0], command)
    import signal
    import subprocess

    signal.signal(signal.SIGINT, lambda *_: None)  # the child gets Ctrl-C too
    child = subprocess.Popen(command)
    end_with_this_process(child.pid)
    exit_at_once(child.wait())


def exit_at_once(status: int) -> NoReturn:
    """`os._exit` for the status of a child, which on Windows is an unsigned number of 32 bits."""
    os._exit(status - (1 << 32) * (status >= 1 << 31))


def shell_arguments(command: str) -> dict[str, Any]:
    """The arguments of `Popen` for a user's shell command. With bash, a pipeline fails if any of its commands does."""
    import shutil

    if sys.platform != "win32" and (bash := shutil.which("bash")):
        return {"args": [bash, "-o", "pipefail", "-c", command]}
    return {"args": command, "shell": True}
