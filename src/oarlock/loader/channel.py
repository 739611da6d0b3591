"""Messages over a socket pair: eight bytes of length, the content, and perhaps a descriptor."""

from __future__ import annotations

import socket
from collections import deque

from oarlock import system

HEADER = 8


def _header(content: bytes) -> bytes:
    return len(content).to_bytes(HEADER, "little")


def send(channel: socket.socket, content: bytes) -> None:
    """The worker's way to send: it waits for room."""
    if len(content) < 1 << 16:
        channel.sendall(_header(content) + content)
    else:
        channel.sendall(_header(content))
        channel.sendall(content)


def receive(channel: socket.socket) -> tuple[bytearray, int | None]:
    """The worker's way to receive: it waits for a message, and raises EOFError when the parent has hung up."""
    start, descriptor = system.receive_with_descriptor(channel, HEADER)
    header = start + _exactly(channel, HEADER - len(start))
    return _exactly(channel, int.from_bytes(header, "little")), descriptor


def _exactly(channel: socket.socket, size: int) -> bytearray:
    data = bytearray(size)
    rest = memoryview(data)
    while rest:
        count = channel.recv_into(rest)
        if not count:
            raise EOFError
        rest = rest[count:]
    return data


class Mailbox:
    """The parent's end. It never waits, so no state of the worker, even half a message, can hang the parent."""

    def __init__(self, channel: socket.socket) -> None:
        channel.setblocking(False)
        self.channel = channel
        self.unsent: deque[tuple[memoryview, int | None]] = deque()
        self.received: deque[bytearray] = deque()
        self.hung_up = False
        self._expect(HEADER, is_header=True)

    def _expect(self, size: int, is_header: bool) -> None:
        self.part, self.filled, self.is_header = bytearray(size), 0, is_header

    def post(self, content: bytes, descriptor: int | None = None) -> None:
        self.unsent.append((memoryview(_header(content) + content), descriptor))
        self.flush()

    def flush(self) -> None:
        """Send what the socket will take."""
        try:
            while self.unsent:
                data, descriptor = self.unsent[0]
                if descriptor is None:
                    count = self.channel.send(data)
                else:
                    count = system.send_with_descriptor(self.channel, data, descriptor)
                self.unsent[0] = data[count:], None
                if count == len(data):
                    self.unsent.popleft()
        except BlockingIOError:
            pass
        except ConnectionError:  # `collect` reports it, once it has the worker's last words
            self.unsent.clear()

    def collect(self) -> None:
        """Receive what has arrived."""
        try:
            while count := self.channel.recv_into(memoryview(self.part)[self.filled :]):
                self.filled += count
                if self.filled == len(self.part) and self.is_header:
                    self._expect(int.from_bytes(self.part, "little"), is_header=False)
                elif self.filled == len(self.part):
                    self.received.append(self.part)
                    self._expect(HEADER, is_header=True)
        except BlockingIOError:
            return
        except ConnectionError:
            pass
        self.hung_up = True
