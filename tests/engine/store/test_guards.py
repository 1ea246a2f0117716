"""The writes that must be refused, on both databases."""

from copy import copy

import pytest
from msgspec.structs import replace
from sqlalchemy import exc, update

from tests.support.engine import EPOCH, Engine
from tests.support.specs import dag, task
from verdag.core.model.changes import Changes
from verdag.core.model.errors import Conflict, NotFound
from verdag.core.model.instances import Instance
from verdag.core.model.reasons import Reason, Why
from verdag.core.model.states import TERMINAL, Actor, RunState, TaskState, allowed
from verdag.engine.store import instances, runs
from verdag.engine.store.tables.runs import task_instance


@pytest.fixture
def engine(any_store):
    return Engine(any_store)


@pytest.fixture
def run(engine):
    return engine.read(engine.trigger(dag(task("a"), task("b", "a")), logical_date=EPOCH))


def succeed(engine, run, instance):
    changes = Changes()
    changes.move(instance, Actor.SCHEDULER, TaskState.SUCCESS, token=None, reason=Reason(Why.SUCCEEDED))
    with engine.store.write() as tx:
        return instances.save_changes(tx, run.key, changes.changed.values(), EPOCH)


@pytest.mark.parametrize("stale", [{"token": "of an earlier attempt"}, {"state": TaskState.RUNNING}])
def test_a_write_needs_both_the_state_and_the_token(engine, run, stale):
    stored = engine.instances(run)["a"]
    believed = copy(stored)
    for name, value in stale.items():
        setattr(believed, name, value)
    assert not succeed(engine, run, believed)
    assert engine.instances(run)["a"] == stored
    assert succeed(engine, run, copy(stored))
    assert not succeed(engine, run, copy(stored))


@pytest.mark.parametrize("stale", [{"owner": "replaced"}, {"revision": 0}])
def test_only_the_owner_with_a_fresh_cache_advances_a_run(engine, run, stale):
    believed = copy(run)
    for name, value in stale.items():
        setattr(believed, name, value)
    with engine.store.write() as tx:
        assert not runs.advance(tx, believed)
        assert runs.advance(tx, run)


@pytest.mark.parametrize(
    "values", [{"state": "running", "reason": Reason(Why.RULE)}, {"state": "skipped"}, {"token": "x"}]
)
def test_the_database_refuses_a_state_without_its_token_or_reason(engine, run, values):
    with pytest.raises(exc.IntegrityError), engine.store.write() as tx:
        tx.execute(update(task_instance).where(task_instance.c.task_id == "b").values(values))


def test_only_the_planner_or_a_person_moves_a_task_out_of_none():
    with pytest.raises(ValueError, match="may not move"):
        Changes().move(Instance(task_id="a"), Actor.SCHEDULER, TaskState.QUEUED)
    assert not any(allowed(Actor.SCHEDULER, old, new) for old in (TaskState.NONE, *TERMINAL) for new in TaskState)


def test_a_run_id_and_a_logical_date_are_used_once(engine, run):
    with pytest.raises(Conflict, match="already has a run `run`"):
        engine.trigger("dag")
    with pytest.raises(Conflict, match="already has a run for 2026-01-01"):
        engine.trigger("dag", "other", logical_date=EPOCH)
    for name in ("first", "second"):
        engine.trigger("dag", name, logical_date=EPOCH, standalone=True)
    with engine.store.read() as tx:
        assert runs.get_run(tx, "dag", "latest").run_id == "second"
        with pytest.raises(NotFound, match="`second`"):
            runs.get_run(tx, "dag", "Second")


def test_what_user_code_wrote_is_stored_whatever_it_holds(engine, run):
    engine.end("a", "failed", detail="nul \0 é", error="nul \0 é")
    stored = engine.instances(run)["a"]
    assert (stored.reason.detail, stored.error) == ("nul \0 é", "nul ␀ é")


@pytest.mark.parametrize("stale", [{"revision": 0}, {"state": RunState.QUEUED}])
def test_a_run_changes_only_from_what_was_read(engine, run, stale):
    with engine.store.write() as tx, pytest.raises(Conflict, match="changed meanwhile"):
        runs.end(tx, replace(run, **stale), RunState.FAILED, "ada", EPOCH)
    assert engine.read(run) == run


def test_a_run_moves_only_along_its_table(engine, run):
    with engine.store.write() as tx:
        runs.end(tx, run, RunState.SUCCESS, None, EPOCH)
        with pytest.raises(ValueError, match="from success to running"):
            runs.start(tx, run, "owner", EPOCH)
        with pytest.raises(ValueError, match=r"scheduler may not .* from success to failed"):
            runs.end(tx, run, RunState.FAILED, None, EPOCH)
        runs.reopen(tx, run, EPOCH)
        with pytest.raises(ValueError, match="from queued to success"):
            runs.end(tx, run, RunState.SUCCESS, None, EPOCH)
    assert (run.state, run.owner, run.end_date) == ("queued", None, None)
    assert engine.read(run) == run
