"""Records what a release stores and answers, for the tests beside this file.

    python -m tests.releases.record RELEASE/.venv/bin/verdag tests/releases/NAME

The release needs its `postgres` and `celery` extras, and this machine needs Linux, PostgreSQL and Redis. The release
runs in namespaces of its own, under a neutral host name and folder. Never edit or repeat a recording that has been
committed: it stands for what users have.

| In NAME/sqlite and NAME/postgresql | Holds |
|---|---|
| dump.sql, files.json | The database, the home and the project, after the server was killed. |
| api.json, commands.json | What the release answered about them. |
| ends.json | How each run ended when the release itself was started again. |
| notes.json | The date, login tokens, and the webhook's bodies. |

NAME/documents holds specs, contracts, a ledger, bundles, a pod's record and a Celery message, with `commands.json`.
"""

import argparse
import os
import shutil
import signal
import socket
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

from tests.releases import scenario, stored
from tests.releases.driving import carry_on, serving, webhook
from tests.releases.stored import SITE
from tests.support.cli import ROOT, VERDAG, verdag
from tests.support.postgres import Postgres
from tests.support.server import Server

NEUTRAL = SITE.parent
LONGEST_LOGIN = "1000000000"  # 31 years


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("verdag", type=Path, help="the release's executable, in a virtual environment")
    parser.add_argument("out", type=Path, help="a folder that does not exist yet")
    parser.add_argument("--databases", nargs=2, help=argparse.SUPPRESS)  # given once inside the namespaces
    options = parser.parse_args()
    executable, out = options.verdag.absolute(), options.out.absolute()
    if options.databases:
        enter(executable)
        record_store(out / "sqlite", out / "documents", None, None)
        record_store(out / "postgresql", out / "documents", *options.databases)
        return
    if out.exists():
        parser.error(f"{out} exists. Name a new folder.")
    with Postgres(durable=False) as postgres:
        inside = [sys.executable, "-m", __spec__.name, executable, out, "--databases"]
        urls = postgres.new_database(), postgres.new_database()
        subprocess.run(["unshare", "--map-root-user", "--uts", "--mount", *inside, *urls], cwd=ROOT, check=True)
    refuse_traces(out, [*executable.parents[1:3], ROOT, sys.base_prefix, Path.home(), f'"{socket.gethostname()}"'])


def enter(executable):
    """Shows the release under a neutral folder, and makes it the `verdag` of the tests' helpers."""

    def show(source, target):
        if not target.exists():
            target.mkdir(parents=True)
        subprocess.run(["mount", "--bind", "-o", "ro", source, target], check=True)

    socket.sethostname("recorder")
    subprocess.run(["mount", "-t", "tmpfs", "tmpfs", NEUTRAL.parent], check=True)
    venv = NEUTRAL / "venv"
    show(executable.parents[1], venv)
    for editable in venv.glob("lib/*/site-packages/*verdag*.pth"):
        show(editable.read_text().strip(), NEUTRAL / "src")
        (NEUTRAL / "pth").write_text(str(NEUTRAL / "src"))
        show(NEUTRAL / "pth", editable)
    VERDAG[:] = [str(venv / "bin" / "python"), str(venv / "bin" / executable.name)]
    (NEUTRAL / "tmp").mkdir()
    path = f"{venv / 'bin'}:{os.environ['PATH']}"
    os.environ.clear()
    os.environ.update(PATH=path, HOME=str(NEUTRAL), TMPDIR=str(NEUTRAL / "tmp"), USER="recorder", LANG="C.UTF-8")


def record_store(out, documents, database_url, second_url):
    out.mkdir(parents=True)
    project = SITE / "project"
    stored.unpack(stored.files_in(Path(__file__).parent / "project"), project)
    stored.unpack({} if database_url else {"secret.key": f"{stored.SECRET_KEY}\n"}, SITE / "home")
    os.chdir(SITE)
    env = stored.variables_of(SITE, database_url)
    held = {"HOLD_TASKS": "1", "VERDAG_TOKEN_LIFETIME": LONGEST_LOGIN, "VERDAG_HEARTBEAT_TIMEOUT": "600"}
    notes = {"date": str(datetime.now(UTC).date())}
    # The receiver refuses each notice, so that it stays in the store.
    with webhook(503) as receiver, serving(SITE, env | held | {"VERDAG_WEBHOOK_URL": receiver.url}) as server:
        notes["tokens"] = scenario.configure(server)
        scenario.end_runs(server, project)
        scenario.begin_runs(server, project)
        if database_url:
            message = scenario.queue_remote_attempt(server, "reported")
            stored.write(documents / "celery_message.json", message)
            server.process.send_signal(signal.SIGSTOP)  # so that the report is stored, and not yet applied
            scenario.run_as_a_pod(server, message, documents / "pod_record.json")
        else:
            record_documents(documents, server)
        stored.write(out / "api.json", scenario.ask_api(server.api))
        server.kill()
    stored.write(out / "notes.json", notes | {"webhook": list(receiver.bodies.values())})
    stored.save(out, SITE, database_url)
    stored.write(out / "commands.json", ask(scenario.COMMANDS, env))
    forget_site()

    ends, _ = carry_on(SITE, stored.restore(out, SITE, second_url, recent=True))
    stored.write(out / "ends.json", ends)
    forget_site()


def record_documents(out, server):
    folder = NEUTRAL / "documents"
    project = stored.files_in(SITE / "project")
    for name, command in scenario.WRITERS.items():
        stored.unpack({name: server.cli(*command.split())}, folder)
    login = {"VERDAG_AIRFLOW_USERNAME": "admin", "VERDAG_AIRFLOW_PASSWORD": Server.password}
    for source, flags in {"store": [], "rest": ["--airflow-url", server.url]}.items():
        for run_id in scenario.BUNDLED:
            wanted = "--manifest", "project/dags/orders.contract.json", "--run-id", run_id
            done = verdag("collect", *wanted, "--out", folder / source, *flags, env=server.env | login)
            assert done.returncode == 0, done.stderr
    stored.unpack(stored.files_in(folder), out)
    stored.write(out / "project.json", project)

    stored.unpack(project, folder)
    for commands, name in ((scenario.READERS, "commands.json"), (scenario.RUNNERS, "runs.json")):
        stored.write(out / name, ask(commands, {"VERDAG_HOME": str(NEUTRAL / "home")}, cwd=folder))


def ask(commands, env, cwd=None):
    return {each: scenario.answer_of(verdag(*each.split(), env=os.environ | env, cwd=cwd)) for each in commands}


def forget_site():
    os.chdir(NEUTRAL)
    shutil.rmtree(SITE)


def refuse_traces(out, traces):
    """PostgreSQL dumps logs in hexadecimal."""
    for name, text in stored.files_in(out).items():
        for trace in map(str, traces):
            if trace in text or trace.encode().hex() in text:
                sys.exit(f"{out / name} holds {trace}, which is of this machine. Do not commit it.")


if __name__ == "__main__":
    main()
