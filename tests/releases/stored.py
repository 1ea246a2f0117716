"""The files of a recording: how a store is saved as text, and how it is put back."""

import json
import re
import sqlite3
import subprocess
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from tests.support import postgres

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/documents"))
SITE = Path("/srv/verdag-recording/site")  # where the home and the project were when they were recorded
SECRET_KEY = "not-a-secret-this-key-is-only-for-tests"
# What a new pg_dump writes and an older server or psql would refuse, and the versions of this machine.
_NOT_PORTABLE = re.compile(
    r"^(\\(un)?restrict \w+|SET transaction_timeout = 0;|-- Dumped (from|by) .*)\n", re.MULTILINE
)


def read(path):
    return json.loads(path.read_text(encoding="utf-8"))


def write(path, members):
    """A JSON object with a line for each member."""
    lines = (f"{json.dumps(name)}: {json.dumps(value, separators=(',', ':'))}" for name, value in members.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def files_in(folder):
    """The text of each file, but for SQLite's and Python's own."""
    found = (path for path in sorted(folder.rglob("*")) if path.is_file())
    kept = (path for path in found if not path.name.startswith("verdag.db") and path.suffix != ".pyc")
    return {str(path.relative_to(folder)): path.read_bytes().decode() for path in kept}


def unpack(files, folder):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


def save(recording, site, database_url):
    """`site` holds the folders `home` and `project`. Without a URL, the database is the home's SQLite."""
    if database_url:
        command = [postgres.binaries() / "pg_dump", "--no-owner", "--no-privileges", "--inserts", database_url]
        dump = _NOT_PORTABLE.sub("", subprocess.run(command, capture_output=True, check=True).stdout.decode())
    else:
        with closing(sqlite3.connect(site / "home" / "verdag.db")) as connection:
            dump = "".join(f"{line}\n" for line in connection.iterdump())
    (recording / "dump.sql").write_bytes(dump.encode())
    write(recording / "files.json", files_in(site))


def restore(recording, site, database_url, *, recent=False):
    """Gives the variables that open it. With `recent`, its times are moved to four days ago."""
    unpack(read(recording / "files.json"), site)
    dump = (recording / "dump.sql").read_bytes().decode()
    if recent:
        recorded = date.fromisoformat(read(recording / "notes.json")["date"])
        shift = datetime.now(UTC).date() - timedelta(days=4) - recorded
        days = {f"'{day} ": f"'{day + shift} " for day in (recorded, recorded + timedelta(days=1))}
        dump = re.sub("|".join(days), lambda found: days[found[0]], dump)
    if database_url:
        import psycopg

        with psycopg.connect(database_url) as connection:
            connection.execute(dump)
    else:
        with closing(sqlite3.connect(site / "home" / "verdag.db")) as connection:
            connection.executescript(dump)
    return variables_of(site, database_url)


def variables_of(site, database_url):
    """With SQLite, the key is a file in the home."""
    shared = {"VERDAG_DATABASE_URL": database_url, "VERDAG_SECRET_KEY": SECRET_KEY} if database_url else {}
    return {"VERDAG_HOME": str(site / "home"), **shared}
