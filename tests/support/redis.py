"""A Redis of one's own, on loopback, that keeps nothing on disk."""

import socket
import subprocess
import tempfile
import time

import redis

DEADLINE = 180


class Redis:
    """Use it in a `with` block. After `kill` and `start` it is empty, on the same port."""

    def __init__(self):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url)

    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory(prefix="verdag-redis-")
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        self._folder.cleanup()

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, cwd=self._folder.name, stdout=subprocess.DEVNULL)
        end = time.monotonic() + DEADLINE
        while True:
            try:
                return self.client.ping()
            except redis.ConnectionError:
                assert self.process.poll() is None and time.monotonic() < end, "Redis did not start"
                time.sleep(0.02)

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.client.close()
