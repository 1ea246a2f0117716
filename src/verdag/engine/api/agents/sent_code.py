"""Says which code an agent on another machine is sent."""

from typing import NamedTuple

from sqlalchemy import Connection

from verdag.airflow_config import airflow_setting
from verdag.core.model.errors import VerdagError
from verdag.core.model.runs import Code
from verdag.core.model.versions import Version
from verdag.dagfiles.project import layout_of
from verdag.engine.code import stored_snapshots
from verdag.engine.store import code
from verdag.settings import Settings

REMEMBERED = 1_024


class Sent(NamedTuple):
    code: Code  # its digest is that of the two snapshots together
    own: str  # the digest of the version's snapshot
    project: str | None = None  # that of the project's, if it is sent too


class SentCode:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._digests: dict[tuple[str, str | None], str] = {}

    @property
    def base_url(self) -> str:
        return airflow_setting("base_url", "api") or self._settings.base_url

    def of_version(self, tx: Connection, version: Version) -> Sent:
        """The version amid the project as it is now."""
        own, settings = version.code, self._settings
        if not (own.digest and stored_snapshots.is_served(tx, version)):
            return Sent(own, own.digest or "")
        key = own.digest, code.project_digest(tx)
        if not (digest := self._digests.get(key)):
            if len(self._digests) >= REMEMBERED:
                self._digests.clear()
            try:
                digest = self._digests[key] = code.manifest_for_worker(tx, *key).digest()
            except VerdagError:  # the agent is told why when it asks for the code
                return Sent(own, own.digest)
        return Sent(Code(str(settings.dags), own.file, digest, layout=layout_of(settings.airflow_home)), *key)

    def of_project(self, tx: Connection) -> Sent | None:
        """None until a server has stored it."""
        if not (digest := code.project_digest(tx)):
            return None
        return Sent(Code(str(self._settings.dags), "", digest, layout=layout_of(self._settings.airflow_home)), digest)
