"""Finds a DAG by its id, as Airflow's commands do. No server need ever have run."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from verdag.airflow_config import airflow_setting
from verdag.cli.listing import say
from verdag.core.model.dag_bundles import DEFAULT_BUNDLE, BundleVersion
from verdag.core.model.errors import NotFound, VerdagError
from verdag.core.model.versions import Version
from verdag.dagfiles.found import LoadedDag
from verdag.dagfiles.load import load_dag

if TYPE_CHECKING:
    from verdag.engine.agent import Runtime
    from verdag.engine.store.database import Store


async def find_dag(
    store: "Store",
    runtime: "Runtime",
    dag_id: str,
    bundles: Sequence[str],
    file: Path | None = None,
    *,
    keep_warm: bool = False,
) -> LoadedDag:
    """It is imported from its file as that is now, whatever a server has stored."""
    from verdag.engine.code.bundles.config import chosen
    from verdag.engine.code.bundles.folders import fetch_for_command, folders_of_bundles

    of_bundles = folders_of_bundles(store)
    names = chosen(of_bundles or [DEFAULT_BUNDLE], bundles)
    if of_bundles and not file:
        places = [(name, of_bundles[name]) for name in sorted(names, key=lambda name: not of_bundles[name])]
    else:
        places = [(names[0] if bundles else DEFAULT_BUNDLE, each) for each in ([file] if file else dag_folders(store))]
    misses: list[VerdagError] = []
    for name, folder in places:
        try:
            bundle = BundleVersion(name)
            if not folder:
                folder, bundle = await fetch_for_command(runtime, name)
            dag = await load_dag(folder, dag_id, runtime, keep_warm=keep_warm)
        except VerdagError as error:
            if not (of_bundles or isinstance(error, NotFound)):  # one bundle's fault must not hide another's DAG
                raise
            misses.append(error)
            continue
        if misses and not of_bundles:
            say(f"`{dag_id}` was not found in {places[0][1]}, so it is taken from {folder}.")
        return dag if bundle == BundleVersion(DEFAULT_BUNDLE) else replace(dag, code=replace(dag.code, bundle=bundle))
    if not misses:
        remedy = "Run this where the folder `dags` is, or set VERDAG_DAGS or AIRFLOW__CORE__DAGS_FOLDER."
        raise NotFound(f"There is no DAG folder in which to look for `{dag_id}`.", remedy)
    if fault := next((each for each in misses if not isinstance(each, NotFound)), None):
        raise fault
    raise NotFound(" ".join(each.message for each in misses), misses[0].remedy)


def check_bundle(version: Version, bundles: Sequence[str]) -> None:
    if bundles and version.code.bundle_name not in bundles:
        message = f"--bundle-name: `{version.spec.dag_id}` is in the bundle `{version.code.bundle_name}`."
        raise NotFound(message, "Give that name, or leave the flag out.")


def dag_folders(store: "Store") -> list[Path]:
    """The one that a setting names, or else the usual ones that exist."""
    from verdag.engine.store.dag_files import last_served_folder

    settings = store.settings
    if os.environ.get("VERDAG_DAGS"):
        return [settings.dags]
    if named := airflow_setting("dags_folder"):
        return [Path(os.path.expandvars(named)).expanduser()]
    with store.read() as tx:
        usual = [settings.airflow_home / "dags", settings.dags, last_served_folder(tx)]
    return list({each.resolve(): each for each in usual if each and each.is_dir()}.values())
