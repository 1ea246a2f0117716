"""What a server leaves alone for a while after a failure, so that everything else goes on."""

from enum import StrEnum

from msgspec import Struct


class Kind(StrEnum):
    RUN = "run"
    SCHEDULE = "schedule"  # the making of a DAG's runs, by time or by assets
    BACKFILL = "backfill"


Subject = tuple[Kind, int | str]  # with the key of a run or a backfill, or the id of a DAG


class Listed(Struct, frozen=True):
    kind: Kind
    dag_id: str
    name: str  # a run's id, or a backfill's

    def __str__(self) -> str:
        return " ".join(filter(None, [f"The {self.kind}", self.name, self.dag_id and f"of {self.dag_id}"]))
