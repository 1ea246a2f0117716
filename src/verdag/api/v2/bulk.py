"""Airflow's bulk form: actions that create, update or delete many things. Each action lands whole or not at all."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Annotated, Any, Generic, Literal, TypeVar

from fastapi import HTTPException, Response
from pydantic import Field
from sqlalchemy import Connection

from verdag.api.errors import status_of
from verdag.api.v2.bodies import Body
from verdag.api.v2.routing import reply
from verdag.model.errors import Conflict, NotFound, VerdagError
from verdag.model.reasons import listing
from verdag.store.database import Store
from verdag.store.queries.filters import Term

ENTITIES = 10_000

Entity = TypeVar("Entity", bound=Body)


class Create(Body, Generic[Entity]):
    action: Literal["create"]
    entities: list[Entity] = Field(max_length=ENTITIES)
    action_on_existence: Literal["fail", "skip", "overwrite"] = "fail"


class Update(Body, Generic[Entity]):
    action: Literal["update"]
    entities: list[Entity] = Field(max_length=ENTITIES)
    update_mask: list[str] | None = None
    action_on_non_existence: Literal["fail", "skip"] = "fail"


class Delete(Body, Generic[Entity]):
    action: Literal["delete"]
    entities: list[Term | Entity] = Field(max_length=ENTITIES)
    action_on_non_existence: Literal["fail", "skip"] = "fail"


class Bulk(Body, Generic[Entity]):
    actions: list[Annotated[Create[Entity] | Update[Entity] | Delete[Entity], Field(discriminator="action")]]


class Things(ABC, Generic[Entity]):
    """One kind of thing, as one person changes it. Where a thing is only looked for, its id will do."""

    def __init__(self, store: Store, user: str) -> None:
        self.store = store
        self.user = user

    @abstractmethod
    def name(self, entity: Entity | str) -> str: ...

    @abstractmethod
    def exists(self, tx: Connection, entity: Entity | str) -> bool: ...

    @abstractmethod
    def update(self, tx: Connection, entity: Entity, mask: Sequence[str] | None) -> None: ...

    @abstractmethod
    def delete(self, tx: Connection, entity: Entity | str) -> None: ...

    def create(self, tx: Connection, entity: Entity) -> None:
        raise HTTPException(405, "These cannot be created in bulk. Trigger a run instead.")

    def in_bulk(self, body: Bulk[Entity]) -> Response:
        outcomes: dict[str, dict[str, list[Any]]] = {}
        for action in body.actions:
            outcome = outcomes.setdefault(action.action, {"success": [], "errors": []})
            try:
                with self.store.write(wake=True) as tx:
                    done = self._create_all(tx, action) if isinstance(action, Create) else self._change_all(tx, action)
                outcome["success"] += done
            except HTTPException as error:
                outcome["errors"].append({"error": error.detail, "status_code": error.status_code})
            except VerdagError as error:
                outcome["errors"].append({"error": str(error), "status_code": status_of(error)})
        return reply({kind: outcomes.get(kind) for kind in ("create", "update", "delete")})

    def _create_all(self, tx: Connection, action: Create[Entity]) -> list[str]:
        done, clashes = [], []
        for entity in action.entities:
            if not self.exists(tx, entity):
                self.create(tx, entity)
            elif action.action_on_existence == "overwrite":
                self.update(tx, entity, None)
            else:
                clashes.append(self.name(entity))
                continue
            done.append(self.name(entity))
        if clashes and action.action_on_existence == "fail":
            raise Conflict(f"These already exist: {listing(clashes)}.", "Skip or overwrite them.")
        return done

    def _change_all(self, tx: Connection, action: Update[Entity] | Delete[Entity]) -> list[str]:
        done, missing = [], []
        for entity in {self.name(entity): entity for entity in action.entities}.values():
            if not self.exists(tx, entity):
                missing.append(self.name(entity))
                continue
            if isinstance(action, Update) and not isinstance(entity, str):
                self.update(tx, entity, action.update_mask)
            else:
                self.delete(tx, entity)
            done.append(self.name(entity))
        if missing and action.action_on_non_existence == "fail":
            raise NotFound(f"These were not found: {listing(missing)}.")
        return done
