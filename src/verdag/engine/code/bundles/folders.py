"""Where a command finds the files of each bundle."""

import atexit
import shutil
import tempfile
from pathlib import Path

from verdag.core.model.dag_bundles import BundleVersion
from verdag.core.model.errors import NotFound, VerdagError
from verdag.engine.agent import Runtime
from verdag.engine.code.bundles import checkouts, config
from verdag.engine.store import dag_bundles
from verdag.engine.store.database import Store


def folders_of_bundles(store: Store) -> dict[str, Path | None]:
    """Of the listed bundles, or else of those last served. None for one that must be fetched.

    Empty where there is only the DAG folder.
    """
    settings = store.settings
    with store.read() as tx:
        active = {name: each for name, each in dag_bundles.read_bundles(tx).items() if each.is_active}
        if config.listed_bundles(settings):
            return {each.name: config.folder_of(each, settings) for each in config.served_bundles(settings)}
        if not config.has_more_than_dag_folder(active.values()):
            return {}
        # Without the list, nothing says how to fetch a bundle, so it is as a server last fetched it.
        folders = {name: Path(each.folder) if each.folder else None for name, each in active.items()}
        for name, each in active.items():
            if each.fetched and not folders[name]:
                folders[name] = checkouts.check_out(tx, settings.home, each.fetched, checkouts.Use.TASKS)
    return folders


async def fetch_for_command(runtime: Runtime, name: str) -> tuple[Path, BundleVersion]:
    """Into a folder that lasts until this process ends, so that nothing changes for a server."""
    if not (bundle := next((each for each in config.listed_bundles(runtime.settings) if each.name == name), None)):
        raise NotFound(f"The bundle `{name}` has not been fetched yet.", f"Give this command {config.SETTING}.")
    storage = Path(tempfile.mkdtemp(prefix="verdag-bundle-")).resolve()
    atexit.register(shutil.rmtree, storage, ignore_errors=True)
    try:
        fetched = await runtime.fetch_bundle(bundle, storage / name)
    except VerdagError as error:
        raise VerdagError(f"The bundle `{name}` could not be fetched. {error.message}", error.remedy) from None
    return Path(fetched.top, fetched.subdir), BundleVersion(name, fetched.version, fetched.url)
