"""Airflow's bulk form: actions that create, update or delete many things. Each action lands whole or not at all."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Annotated, Any, Generic, Literal, TypeVar

from fastapi import HTTPException, Response
from pydantic import Field
from sqlalchemy import Connection

from verdag.core.model import limits
from verdag.core.model.errors import Conflict, NotFound, VerdagError
from verdag.core.model.reasons import listing
from verdag.engine.api.errors import status_of
from verdag.engine.api.v2.bodies import Body
from verdag.engine.api.v2.routing import reply
from verdag.engine.operations import Operation, begin
from verdag.engine.store.database import Store
from verdag.engine.store.queries.filters import Term

Entity = TypeVar("Entity", bound=Body)


class BulkCreate(Body, Generic[Entity]):
    action: Literal["create"]
    entities: list[Entity] = Field(max_length=limits.BULK_ENTITIES)
    action_on_existence: Literal["fail", "skip", "overwrite"] = "fail"


class BulkUpdate(Body, Generic[Entity]):
    action: Literal["update"]
    entities: list[Entity] = Field(max_length=limits.BULK_ENTITIES)
    update_mask: list[str] | None = None
    action_on_non_existence: Literal["fail", "skip"] = "fail"


class BulkDelete(Body, Generic[Entity]):
    action: Literal["delete"]
    entities: list[Term | Entity] = Field(max_length=limits.BULK_ENTITIES)
    action_on_non_existence: Literal["fail", "skip"] = "fail"


class Bulk(Body, Generic[Entity]):
    actions: list[
        Annotated[BulkCreate[Entity] | BulkUpdate[Entity] | BulkDelete[Entity], Field(discriminator="action")]
    ] = Field(max_length=limits.BULK_ACTIONS)


class BulkResource(ABC, Generic[Entity]):
    """One kind of thing that people change. Where a thing is only looked for, its id will do."""

    @abstractmethod
    def name(self, entity: Entity | str) -> str: ...

    @abstractmethod
    def exists(self, tx: Connection, entity: Entity | str) -> bool: ...

    @abstractmethod
    def update(self, op: Operation, entities: Sequence[Entity], mask: Sequence[str] | None) -> None: ...

    @abstractmethod
    def delete(self, op: Operation, entities: Sequence[Entity | str]) -> None: ...

    def create(self, op: Operation, entities: Sequence[Entity], *, overwrite: bool = False) -> None:
        raise HTTPException(405, "These cannot be created in bulk. Trigger a run instead.")

    def in_bulk(self, store: Store, user: str, body: Bulk[Entity]) -> Response:
        outcomes: dict[str, dict[str, list[Any]]] = {}
        for action in body.actions:
            outcome = outcomes.setdefault(action.action, {"success": [], "errors": []})
            try:
                with begin(store, user) as op:
                    done = self._carry_out(op, action)
                outcome["success"] += done
            except HTTPException as error:
                outcome["errors"].append({"error": error.detail, "status_code": error.status_code})
            except VerdagError as error:
                outcome["errors"].append({"error": str(error), "status_code": status_of(error)})
        return reply({kind: outcomes.get(kind) for kind in ("create", "update", "delete")})

    def _carry_out(
        self, op: Operation, action: BulkCreate[Entity] | BulkUpdate[Entity] | BulkDelete[Entity]
    ) -> list[str]:
        present: dict[str, Any] = {}
        absent: dict[str, Any] = {}
        for entity in action.entities:
            (present if self.exists(op.tx, entity) else absent)[self.name(entity)] = entity
        if isinstance(action, BulkCreate):
            overwrite = action.action_on_existence == "overwrite"
            wanted = absent | present if overwrite else absent
            self.create(op, list(wanted.values()), overwrite=overwrite)
            if present and action.action_on_existence == "fail":
                raise Conflict(f"These already exist: {listing(list(present))}.", "Skip or overwrite them.")
            return list(wanted)
        if absent and action.action_on_non_existence == "fail":
            raise NotFound(f"These were not found: {listing(list(absent))}.")
        if isinstance(action, BulkUpdate):
            self.update(op, list(present.values()), action.update_mask)
        else:
            self.delete(op, list(present.values()))
        return list(present)
