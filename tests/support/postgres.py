"""A PostgreSQL of one's own, on loopback."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from tests.support.services import free_port, wait_for


def binaries():
    """The folder of PostgreSQL's programs, or None. Debian keeps them off the PATH."""
    on_path = shutil.which("pg_ctl")
    found = [Path(on_path)] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))
    return found[-1].resolve().parent if found else None


class Postgres:
    """Use it in a `with` block. With `durable=False` it never waits for the disk."""

    def __init__(self, *, durable=True):
        self.options = "" if durable else "-c fsync=off"
        self.port = free_port()

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="verdag-postgres-"))
        self.user = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
        if self.user:
            shutil.chown(self.folder, self.user)
        self._call("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        self._call("pg_ctl", "stop", "-m", "immediate", check=False)
        shutil.rmtree(self.folder)

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self.folder} {self.options}"
        self._call("pg_ctl", "start", "-w", "-t", "120", "-l", str(self.folder / "log"), "-o", options)

    def stop(self, mode="immediate"):
        self._call("pg_ctl", "stop", "-m", mode)

    def crash(self):
        """kill -9 of all its processes, and a new start."""
        members = [psutil.Process(self.pid), *psutil.Process(self.pid).children()]
        for member in members:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        psutil.wait_procs(members, timeout=10)
        (self.folder / "data" / "postmaster.pid").unlink()  # its process may be left as a zombie in a container
        for lock in self.folder.glob(".s.PGSQL.*.lock"):
            lock.unlink()
        self.start()

    @contextmanager
    def about_to_crash(self):
        """It crashes as the block ends, before it has written any commit that did not wait for the disk."""
        for member in psutil.Process(self.pid).children():
            with suppress(psutil.NoSuchProcess):
                if "walwriter" in " ".join(member.cmdline()):
                    member.suspend()
        try:
            yield
        finally:
            self.crash()

    def set_read_only(self, on):
        """Every session's next transaction follows it, as when a managed database fails over or runs out of disk."""
        value = "on" if on else "off"
        self.execute(f"ALTER SYSTEM SET default_transaction_read_only = {value}")
        self.execute("SELECT pg_reload_conf()")
        wait_for(lambda: self.execute("SHOW default_transaction_read_only") == [(value,)], "the setting to be read")

    def cut_connections(self):
        """Ends every client's session, and gives their number."""
        others = "backend_type = 'client backend' AND pid != pg_backend_pid()"
        return len(self.execute(f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE {others}"))

    @contextmanager
    def frozen(self):
        """SIGSTOP of all its processes. The kernel still accepts connections, and acknowledges what is sent."""
        postmaster = psutil.Process(self.pid)
        postmaster.suspend()
        members = [postmaster, *postmaster.children()]
        try:
            for member in members:
                with suppress(psutil.NoSuchProcess):
                    member.suspend()
            yield
        finally:
            for member in members:
                with suppress(psutil.NoSuchProcess):
                    member.resume()

    def execute(self, statement):
        """Its rows, if it gives any."""
        import psycopg

        with psycopg.connect(self.url(), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    @property
    def pid(self):
        return int((self.folder / "data" / "postmaster.pid").read_text().split()[0])

    def url(self, database="postgres", driver="postgresql"):
        return f"{driver}://postgres@127.0.0.1:{self.port}/{database}"

    def new_database(self, driver="postgresql"):
        """The URL of an empty database."""
        name = f"test_{uuid.uuid4().hex}"
        self.execute(f"CREATE DATABASE {name}")
        return self.url(name, driver)

    @contextmanager
    def copy_of(self, url):
        """The URL of a copy of that database, for the block."""
        name = f"test_{uuid.uuid4().hex}"
        self.execute(f"CREATE DATABASE {name} TEMPLATE {url.rpartition('/')[2]}")
        try:
            yield self.url(name)
        finally:
            self.execute(f"DROP DATABASE {name} WITH (FORCE)")

    def _call(self, program, *arguments, check=True):
        command = [binaries() / program, "-D", self.folder / "data", *arguments]
        subprocess.run(command, cwd=self.folder, user=self.user, stdout=subprocess.DEVNULL, check=check)
