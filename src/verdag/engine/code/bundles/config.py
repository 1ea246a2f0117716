"""Reads `[dag_processor] dag_bundle_config_list`, and says how the DAG folder fits in."""

import functools
import os
from collections.abc import Collection, Iterable
from pathlib import Path

import msgspec

from verdag.airflow_config import airflow_setting
from verdag.core.model import limits
from verdag.core.model.dag_bundles import DEFAULT_BUNDLE, BundleConfig, BundleVersion, safe_url
from verdag.core.model.errors import InvalidInput, NotFound
from verdag.core.model.reasons import listing
from verdag.engine.store.dag_bundles import StoredBundle
from verdag.settings import Settings

SETTING = "`[dag_processor] dag_bundle_config_list`"
LOCAL_CLASS = "airflow.dag_processing.bundles.local.LocalDagBundle"
DAG_FOLDER = BundleConfig(DEFAULT_BUNDLE, LOCAL_CLASS, {})

_LOCAL_ARGUMENTS = {"path", "refresh_interval", "view_url_template"}
_FORM = 'Give a JSON list of objects, each with a "name", a "classpath" and "kwargs".'


def listed_bundles(settings: Settings) -> list[BundleConfig]:
    """None are listed where the setting is empty. An error never quotes it, since it may hold credentials."""
    if not (text := airflow_setting("dag_bundle_config_list", "dag_processor", settings.airflow_home)):
        return []
    try:
        listed = msgspec.json.decode(os.path.expandvars(text), type=list[BundleConfig] | None) or []
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InvalidInput(f"{SETTING} cannot be read: {error}.", _FORM) from None
    names = [each.name for each in listed]
    if twice := sorted({name for name in names if names.count(name) > 1}):
        raise InvalidInput(f"{SETTING} has {listing(twice)} more than once.", "Give each bundle its own name.")
    for name in names:
        if name in ("", ".", "..") or "/" in name or not name.isprintable() or len(name.encode()) > limits.ID_CHARS:
            remedy = f"Use 1 to {limits.ID_CHARS} bytes of printable characters, without a slash."
            raise InvalidInput(f"{name[:80]!r} in {SETTING} cannot be the name of a bundle.", remedy)
    return listed


def served_bundles(settings: Settings) -> list[BundleConfig]:
    """The listed ones. A DAG folder that was asked for is served too, unless the list already deals with it."""
    listed, folder_is_given = listed_bundles(settings), settings.dags != Settings().dags
    dags = settings.dags.resolve()
    folders = [folder.resolve() for each in listed if (folder := folder_of(each, settings))]
    is_covered = any(each.name == DEFAULT_BUNDLE for each in listed) or any(
        folder.is_relative_to(dags) or dags.is_relative_to(folder) for folder in folders
    )
    return [DAG_FOLDER, *listed] if not listed or (folder_is_given and not is_covered) else listed


def has_more_than_dag_folder(stored: Iterable[StoredBundle]) -> bool:
    return any(each.is_active and each.config_digest != DAG_FOLDER.digest() for each in stored)


def chosen(bundles: Collection[str], names: Collection[str]) -> list[str]:
    """The bundles that `--bundle-name` names, or all."""
    if unknown := sorted(set(names).difference(bundles)):
        raise NotFound(
            f"--bundle-name: there is no bundle {listing(unknown)}.", f"Choose from {listing(list(bundles))}."
        )
    return [name for name in bundles if name in names or not names]


def described(bundles: list[BundleConfig], settings: Settings) -> str:
    """For the log."""
    if bundles == [DAG_FOLDER]:
        return str(settings.dags)
    return "the bundles " + ", ".join(f"{each.name} ({folder_of(each, settings) or 'fetched'})" for each in bundles)


def project_folder(bundles: list[BundleConfig], settings: Settings) -> Path:
    """Where user code that belongs to no DAG is run, such as the listeners of assets."""
    folders = [folder for each in bundles if (folder := folder_of(each, settings))]
    if settings.dags in folders:
        return settings.dags
    if not (found := next(filter(Path.is_dir, folders), None)):
        (found := settings.home / "no-dags").mkdir(exist_ok=True)
    return found


def folder_of(config: BundleConfig, settings: Settings) -> Path | None:
    """None unless it is a plain folder. All else is left to the bundle's own class, wrong arguments included."""
    path = config.kwargs.get("path")
    is_plain = config.classpath == LOCAL_CLASS and config.kwargs.keys() <= _LOCAL_ARGUMENTS and not config.team_name
    if not is_plain or not (path is None or (isinstance(path, str) and "\0" not in path)):
        return None
    return Path(os.path.abspath(os.path.expanduser(settings.dags if path is None else path)))  # noqa: PTH100, PTH111


def version_of_folder(config: BundleConfig) -> BundleVersion | None:
    """None for the DAG folder, whose versions are then the same with the setting as without it."""
    version = BundleVersion(config.name, url=safe_url(config.kwargs.get("view_url_template"), {}))
    return None if version == BundleVersion(DEFAULT_BUNDLE) else version


def served_folder(settings: Settings, bundle: str) -> Path | None:
    """Where a server with these settings has a bundle that is a plain folder."""
    if (folders := _listed_folders(settings)) and (bundle in folders or not settings.dags.is_dir()):
        return folders.get(bundle)
    return settings.dags if bundle == DEFAULT_BUNDLE else None


@functools.lru_cache(8)
def _listed_folders(settings: Settings) -> dict[str, Path | None]:
    """Read once, as a server does."""
    return {each.name: folder_of(each, settings) for each in listed_bundles(settings)}
