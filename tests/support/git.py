"""Git repositories on this machine, and the setting that lists DAG bundles."""

import json
import os
import shutil
import subprocess
import textwrap

from tests.support.services import require

LIST = "AIRFLOW__DAG_PROCESSOR__DAG_BUNDLE_CONFIG_LIST"
GIT = "airflow.providers.git.bundles.git.GitDagBundle"
LOCAL = "airflow.dag_processing.bundles.local.LocalDagBundle"
_ALONE = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
_SETTINGS = ("user.name=tests", "user.email=tests@example.com", "protocol.file.allow=always")


def listed(**bundles):
    """The setting's value. Each bundle is the arguments of a git repository, or a folder."""
    return json.dumps(
        [
            {"name": name, "classpath": GIT, "kwargs": given}
            if isinstance(given, dict)
            else {"name": name, "classpath": LOCAL, "kwargs": {"path": str(given)} if given else {}}
            for name, given in bundles.items()
        ]
    )


class Repository:
    def __init__(self, path):
        require(shutil.which("git"), "git")
        self.path = path
        path.mkdir(parents=True)
        self.git("init", "--initial-branch", "main")

    def git(self, *arguments):
        command = ["git", *(word for each in _SETTINGS for word in ("-c", each)), *map(str, arguments)]
        done = subprocess.run(
            command, cwd=self.path, env=os.environ | _ALONE, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def commit(self, files, *options):
        """Gives the commit."""
        for name, text in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_text(textwrap.dedent(text))
        self.git("add", "--all")
        self.git("commit", "--message", "A change", *options)
        return self.git("rev-parse", "HEAD")

    def arguments(self, **more):
        return {"repo_url": str(self.path), "tracking_ref": "main", **more}
