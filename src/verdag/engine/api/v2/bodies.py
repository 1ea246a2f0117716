"""What the bodies of requests have in common."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any, Self

from fastapi import Query
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from verdag.core.model import limits
from verdag.core.model.errors import InvalidInput, Unsupported
from verdag.engine.store.queries.filters import Moment


def _far_from_the_ends(moment: datetime) -> datetime:
    # Schedules step forward and back from a date, and must not leave the calendar.
    if not 1000 <= moment.year <= 9000:
        raise ValueError("the year must be from 1000 to 9000")
    return moment


def refuse_draining(asked: bool) -> bool:
    if asked:
        raise Unsupported("Verdag cannot drain a DAG.", "Pause it, or leave it active.")
    return asked


When = Annotated[Moment, AfterValidator(_far_from_the_ends)]
Note = Annotated[str, Field(max_length=limits.NOTE_CHARS)]
UpdateMask = Annotated[list[str] | None, Query()]
NoTeam = Annotated[None, Field(description="Verdag has no teams.")]
NoPartition = Annotated[None, Field(description="No DAG here is partitioned.")]
# Airflow 3.4's clients send these, also when they ask for nothing.
NoRegion = Annotated[None, Field(exclude=True, description="No DAG here has a loop.")]
NoDraining = Annotated[bool, Field(exclude=True), AfterValidator(refuse_draining)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", populate_by_name=True)

    def changes(self, mask: Sequence[str] | None) -> dict[str, Any]:
        """The fields that were sent and, if there is a mask, that it names."""
        sent = self.model_dump(exclude_unset=True, by_alias=True)
        if not mask:
            return sent
        wanted = {name.strip() for entry in mask for name in entry.split(",")}
        fields = [field.alias or name for name, field in type(self).model_fields.items()]
        if unknown := sorted(wanted.difference(fields)):
            raise InvalidInput(f"`update_mask` names {unknown[0]!r}.", f"Use some of: {', '.join(fields)}.")
        return {name: value for name, value in sent.items() if name in wanted}

    def refuse_together(self, one: str, *others: str) -> Self:
        """For validators."""
        if getattr(self, one) and (other := next((name for name in others if getattr(self, name)), None)):
            raise ValueError(f"`{one}` and `{other}` cannot both be given")
        return self
