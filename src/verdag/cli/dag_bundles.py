"""`verdag dags list-bundles` and `reserialize`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from verdag.cli.airflow_flags import BundleOption
from verdag.cli.common import COULD_NOT, opened_store
from verdag.cli.listing import OutputFormat, OutputOption, iso, print_rows, say
from verdag.core.model.dag_bundles import file_in_bundle
from verdag.core.model.wording import counted
from verdag.engine.store import admin, dag_files
from verdag.engine.store.dag_files import FETCH, WHOLE_FOLDER
from verdag.reports.terminal import printable
from verdag.settings import load_settings


def list_bundles(output: OutputOption = OutputFormat.TABLE) -> None:
    """List the DAG bundles that are or were served, each with its commit and why its last fetch failed."""
    from verdag.engine.store.queries.dag_bundles import BUNDLES  # slow to import

    with opened_store() as store, store.read() as tx:
        found = BUNDLES.all(tx)
    rows = (
        {
            "name": row.name,
            "active": row.is_active,
            "folder": row.folder,
            "version": row.fetched and row.fetched.version,
            "bundle_url": row.fetched and row.fetched.url,
            "last_refreshed": iso(row.last_refreshed),
            "dag_count": row.dag_count,
            "fetch_error": row.fetch_error,
        }
        for row in found
    )
    print_rows(rows, output)


def reserialize(
    folder: Annotated[
        Path | None, typer.Option("--dags", help="The DAG folder, if no server runs. By default the last one served.")
    ] = None,
    bundles: BundleOption = None,
) -> int:
    """Fetch every bundle and import every DAG file again now, and wait for it.

    Exits with 1 if a fetch fails or a file has an import error.
    """
    from verdag.engine.code import reserialize

    settings = load_settings()
    folder = folder or (settings.dags if os.environ.get("VERDAG_DAGS") else None)
    done = reserialize.reserialize(settings, folder, bundles or ())
    with opened_store() as store, store.read() as tx:
        broken = [each for each in admin.import_errors(tx) if each.bundle in done]
        read = set(done) - {each.bundle for each in broken if each.file == WHOLE_FOLDER}
        files = sum(len(dag_files.known_files(tx, name)) for name in read)
    for bundle, file, error in broken:
        heading = "" if file == FETCH else f"Import error in {file_in_bundle(file, bundle)}:\n"
        print(printable(heading + error), file=sys.stderr)
    if read:
        say(f"Imported {counted(files, 'file')} again.")
    return COULD_NOT if broken else 0
