"""Has a Connection's hook test it, for `verdag connections test`."""

from pathlib import Path

from airflow.sdk import Connection
from airflow.sdk.exceptions import AirflowNotFoundException

from verdag.core.model import limits, wire
from verdag.extractor.project import enter
from verdag.runtime import failures, forkserver
from verdag.runtime.compiler import project_of
from verdag.runtime.sdk.masking import secrets


def try_connection(order: wire.TryConnection) -> wire.ConnectionTried:
    try:
        enter(project_of(Path(order.root), "_"))
        try:
            connection = Connection.get(order.conn_id)
        except AirflowNotFoundException:
            return wire.ConnectionTried(is_found=False)
        works, said = connection.test_connection()
    except Exception as error:
        works, said = False, failures.headline(error)
    finally:
        forkserver.flush_output()
    message = failures.storable(secrets.hide(str(said)))[: limits.ERROR_CHARS]
    return wire.ConnectionTried(works=works is True, message=message)
