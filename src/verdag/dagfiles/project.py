"""What a team's project consists of: where its code is, and which files are code and which are data.

A file is named by its path from the DAG folder, such as `sales.py` or `../include/rates.py`. A run keeps the code
that it began with, and sees data as it is now.
"""

import os
import re
import zipfile
from pathlib import Path

from verdag.airflow_config import airflow_setting
from verdag.core.model.limits import SOURCE_BYTES
from verdag.core.model.runs import Layout
from verdag.extractor import records
from verdag.extractor.sources import holds_packages

MODULES = (".py", ".zip")
SCRIPTS = (".sh", ".bash", ".zsh", ".ksh", ".r", ".rb", ".pl", ".js")
TEMPLATES = (".sql", ".hql", ".cql", ".ddl", ".j2", ".jinja", ".jinja2", ".tpl", ".tmpl")
SETTINGS = (".yaml", ".yml", ".json", ".toml", ".ini", ".cfg", ".conf")
# What tools and editors leave behind. Names that begin with ".." are the workings of a Kubernetes volume.
LITTER = re.compile(
    r"\.(git|hg|svn|idea|vscode|tox|DS_Store|ipynb_checkpoints|(mypy|pytest|ruff)_cache)|__pycache__"
    r"|\.\..+|\.#.*|#.*#|.*~|\..*\.sw[a-p]|.*\.pyc|\.verdag-.*"
)
_CREDENTIAL = re.compile(r"VERDAG_\w*(URL|KEY|TOKEN|PASSWORD|SECRET|USERNAME|KUBECONFIG)")


def suffix_of(name: str) -> str:
    return os.path.splitext(name)[1].lower()  # noqa: PTH122 (it is called for every file)


def is_source(name: str) -> bool:
    """Whether a file of this name is code, whoever reads it."""
    return suffix_of(name) in MODULES + SCRIPTS + TEMPLATES


def is_settings(name: str) -> bool:
    """Whether a file of this name is code once an import reads it. JSON outside the DAG folder is always data."""
    return suffix_of(name) in SETTINGS and not (suffix_of(name) == ".json" and name.startswith("../"))


def is_script(name: str, mode: int) -> bool:
    return suffix_of(name) in (".py", *SCRIPTS) or (not suffix_of(name) and bool(mode & 0o100))


def is_data_archive(path: str) -> bool:
    """A zip archive is code only if it holds modules."""
    if suffix_of(path) != ".zip":
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            return not any(name.endswith(".py") for name in archive.namelist())
    except (OSError, zipfile.BadZipFile):
        return True


def fits_code(name: str, size: int) -> bool:
    """A database's dump ends in .sql too."""
    return size <= SOURCE_BYTES or suffix_of(name) in MODULES


def inherited_environment() -> dict[str, str]:
    """For a process that runs the project's code: without Verdag's credentials, and without Airflow's database."""
    return {
        name: value
        for name, value in os.environ.items()
        if not _CREDENTIAL.fullmatch(name) and not name.startswith("AIRFLOW__DATABASE__SQL_ALCHEMY_CONN")
    }


def layout_of(airflow_home: Path) -> Layout:
    """As this process's environment has it."""
    entries = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    pythonpath = dict.fromkeys(os.path.abspath(entry) for entry in entries if entry)  # noqa: PTH100 (links stay)
    plugins = Path(airflow_setting("plugins_folder") or airflow_home / "plugins").expanduser()
    return Layout(
        tuple(entry for entry in pythonpath if not holds_packages(entry)),
        _if_filled(plugins),
        _if_filled(airflow_home / "config"),
    )


def _if_filled(folder: Path) -> str | None:
    return os.path.abspath(folder) if any(folder.glob("*")) else None  # noqa: PTH100


def path_of(root: str, name: str) -> str:
    """If the DAG folder is a link, what is not beside the link may be beside its target, as in a checkout."""
    if name.startswith("../") and not os.path.lexists(os.path.normpath(f"{root}/../{name.split('/')[1]}")):
        root = os.path.realpath(root)
    return os.path.normpath(f"{root}/{name}")


class Names:
    """Gives a path its name in the project, also when the user's code has resolved the links in it."""

    def __init__(self, root: Path, layout: records.Layout) -> None:
        self.root = str(root)
        folders = filter(None, [self.root, str(root.parent), layout.plugins, layout.config, *layout.pythonpath])
        self._links = [(f"{real}/", f"{each}/") for each in folders if (real := os.path.realpath(each)) != each]
        self._beside_target = f"{root.resolve().parent}/" if root.is_symlink() else None

    def of(self, path: str) -> str:
        before, dots, after = f"{path}/".rpartition("/../")  # the system takes `..` from a link's target
        path = f"{os.path.abspath(f'{os.path.realpath(before + dots)}/{after}' if dots else path)}/"  # noqa: PTH100
        for real, linked in self._links:
            if path.startswith(real) and not path.startswith(linked):
                return os.path.relpath(linked + path[len(real) :], self.root)
        if self._beside_target and path.startswith(self._beside_target):
            name = f"../{path[len(self._beside_target) : -1]}"
            if f"{self.path(name)}/" == path and not path.startswith(f"{self.root}/"):
                return name
        return os.path.relpath(path, self.root)

    def path(self, name: str) -> str:
        return path_of(self.root, name)
