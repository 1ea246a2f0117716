"""The sockets to the extractor. `verdag.extractor.server` says what goes over them."""

import asyncio
import json
import socket
from contextlib import suppress
from typing import Any

import msgspec

Message = dict[str, Any]


class Channel:
    """Closing it ends the process at its other end."""

    def __init__(self) -> None:
        self._socket, self.theirs = socket.socketpair()
        self._received = bytearray()

    def fork(self, order: Message, serving: "Channel | None" = None) -> "Channel":
        """Has the server at the other end carry out the order in a fork, which may go on to serve `serving`."""
        fork, line = Channel(), json.dumps(msgspec.to_builtins(order)).encode() + b"\n"
        with suppress(OSError):  # the server is gone, and so no reply will come
            with fork.theirs:
                socket.send_fds(self._socket, [b"f"], [fork.theirs.fileno()])
            if serving:
                socket.send_fds(fork._socket, [line[:1]], [serving.theirs.fileno()])
            fork._socket.sendall(line[1:] if serving else line)
        if serving:
            serving.theirs.close()
        return fork

    async def receive(self) -> Message:
        """Empty if the other end has gone without a whole message."""
        self._socket.setblocking(False)
        searched = 0
        with suppress(ConnectionError, ValueError):
            while (end := self._received.find(b"\n", searched)) < 0:
                searched = len(self._received)
                if not (data := await asyncio.get_running_loop().sock_recv(self._socket, 1 << 18)):
                    return {}
                self._received += data
            line, self._received = self._received[:end], self._received[end + 1 :]
            message: Message = json.loads(line)
            return message
        return {}

    def close(self) -> None:
        self._socket.close()
        self.theirs.close()
