"""The local agent's process. It is given its folder, and the descriptors of its server's socket and of its own."""

import asyncio
import gc
import socket
import sys
from pathlib import Path

from verdag.engine.executors.local_agent.agent import LocalAgent
from verdag.engine.executors.local_agent.folder import AgentFolder


async def main(folder: str, own_server: str, listener: str) -> None:
    gc.freeze()
    await LocalAgent(AgentFolder(Path(folder))).run(
        socket.socket(fileno=int(own_server)), socket.socket(fileno=int(listener))
    )


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
