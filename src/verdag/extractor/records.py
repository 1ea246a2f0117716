"""What the extractor is told, and what it reports besides specs."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, order=True)
class StandIn:
    """Something that an import needed and that is not there, for which `--stub-missing` stood in.

    A "module" is one of the checkout that an import was guessed to mean, with or without the flag.
    """

    kind: str  # such as "package", "operator", "Variable", "Connection", "environment variable", "file" or "server"
    name: str
    could_change_graph: bool  # false only when it is shown that the import did nothing with it


@dataclass(frozen=True)
class Surroundings:
    """What the text of a checkout shows about one of its DAG files. All paths are absolute."""

    top: str  # where the checkout begins
    folders: tuple[str, ...]  # from the file's own up to `top`
    modules: dict[str, str]  # the place of each of the project's modules and packages, by the name that imports it
    guessed: frozenset[str]  # those of them that only lie somewhere in the checkout, and on no usual path
    tied: dict[str, tuple[str, ...]]  # the names for which no such guess is better than another
    missing: frozenset[str]  # the names that are imported, and are neither the project's nor installed
    misspelt: dict[str, str]  # for those that are nearly one of the project's, that one
    expects_dags: bool  # false for a helper, whose import may well give none
    has_plugins: bool
    plugins_lack_packages: bool


@dataclass(frozen=True)
class ForGraphs:
    """No task will run, so what only the engine lacks does not matter."""

    surroundings: Surroundings
    stub_missing: bool
    scratch: str  # a folder for what the import writes
    eagerly: bool = False  # stand in also where the code may be able to do without, as after `os.getenv`
    with_plugins: bool = True
