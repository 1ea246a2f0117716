"""Where a command finds the files of each bundle, without fetching any."""

from pathlib import Path

from verdag.engine.code.bundles import checkouts, config
from verdag.engine.store import dag_bundles
from verdag.engine.store.database import Store


def folders_of_bundles(store: Store) -> dict[str, Path | None]:
    """Of the listed bundles, or else of those last served. None for one that has never been fetched.

    Empty where there is only the DAG folder.
    """
    settings = store.settings
    with store.read() as tx:
        active = {name: each for name, each in dag_bundles.read_bundles(tx).items() if each.is_active}
        if config.listed_bundles(settings):
            folders = {each.name: config.folder_of(each, settings) for each in config.served_bundles(settings)}
        elif config.has_more_than_dag_folder(active.values()):
            folders = {name: Path(each.folder) if each.folder else None for name, each in active.items()}
        else:
            return {}
        for name, each in active.items():
            if each.fetched and name in folders and not folders[name]:
                folders[name] = checkouts.check_out(tx, settings.home, each.fetched, checkouts.Use.TASKS)
    return folders
