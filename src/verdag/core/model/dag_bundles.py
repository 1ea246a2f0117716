"""Airflow's DAG bundles: the folders and repositories that a server takes its DAG files from."""

import hashlib
import re
from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec import Struct

DEFAULT_BUNDLE = "dags-folder"  # Airflow's name for the DAG folder

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_LOGIN = re.compile(r"(?<=://)[^/\s]+@")


class BundleConfig(Struct, frozen=True):
    """An entry of `[dag_processor] dag_bundle_config_list`. Its arguments may hold credentials, and are not stored."""

    name: str
    classpath: str
    kwargs: dict[str, Any]
    team_name: str | None = None

    def digest(self) -> str:
        return hashlib.sha256(msgspec.json.encode(self, order="sorted")).hexdigest()


class BundleVersion(Struct, frozen=True, omit_defaults=True):
    """The bundle that code comes from, as it was then. Only a bundle that is fetched has a `snapshot`."""

    name: str
    version: str | None = None  # such as a commit
    url: str | None = None
    snapshot: str | None = None  # the digest of all its files, named from the folder of its DAGs
    subdir: str = ""  # that folder, from the top of the repository


class Fetched(Struct, frozen=True):
    """Where a bundle's own class has put its newest files."""

    top: str
    subdir: str
    version: str | None
    url: str | None
    refresh_interval: float
    warnings: tuple[str, ...] = ()


def file_in_bundle(file: str, bundle: str) -> str:
    """For a message."""
    return file if bundle == DEFAULT_BUNDLE else f"{file} of the bundle `{bundle}`"


def safe_url(template: object, values: Mapping[str, object]) -> str | None:
    """A link for people, from a `view_url_template`. None unless it is whole and for a browser."""
    if not isinstance(template, str):
        return None
    url = _PLACEHOLDER.sub(lambda found: str(values.get(found[1]) or "\0"), template)
    return without_login(url, "") if re.match(r"https?://[^/]", url) and url.isprintable() else None


def without_login(text: str, instead: str = "***@") -> str:
    """A token may stand in a URL as the user's name, so that goes as well as the password."""
    return _LOGIN.sub(instead, text)
