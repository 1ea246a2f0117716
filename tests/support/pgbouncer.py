"""A PgBouncer in transaction mode, on loopback, in front of a `Postgres`."""

import shutil
import socket
import subprocess

from tests.support.services import free_port, wait_for


def binary():
    return shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")


class PgBouncer:
    """Use it in a `with` block. It hands out its connections in turn, so no client keeps its session by luck."""

    def __init__(self, postgres, *, pool_size=8):
        self.postgres, self.pool_size, self.port = postgres, pool_size, free_port()

    def __enter__(self):
        path = self.postgres.folder / f"pgbouncer-{self.port}.ini"
        users = path.with_suffix(".users")
        users.write_text('"postgres" ""\n')
        path.write_text(
            f"[databases]\n* = host=127.0.0.1 port={self.postgres.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            f"auth_type = trust\nauth_file = {users}\n"
            f"pool_mode = transaction\ndefault_pool_size = {self.pool_size}\nserver_round_robin = 1\n"
        )
        self.process = subprocess.Popen([binary(), "--quiet", path], user=self.postgres.user)
        wait_for(self._listens, "PgBouncer to listen")
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def in_place_of(self, url):
        """The same database, reached through PgBouncer."""
        return url.replace(f":{self.postgres.port}/", f":{self.port}/")

    def _listens(self):
        assert self.process.poll() is None, "PgBouncer has ended"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0
