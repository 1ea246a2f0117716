"""`python -m tests.simulation SEED` replays a failure."""

import pytest
from msgspec.structs import replace
from sqlalchemy import update

from tests.simulation.invariants import Broken
from tests.simulation.world import World
from verdag.engine.scheduler.active_run import ActiveRun
from verdag.engine.scheduler.handover import Handover
from verdag.engine.scheduler.scheduler import Scheduler
from verdag.engine.store.tables.runs import task_instance

pytestmark = pytest.mark.slow

SEEDS = [*range(300), 2138]  # the last has a trigger fire that was watched both before and after a restart


@pytest.mark.parametrize("block", range(3))
def test_the_invariants_hold(store, block):
    for seed in SEEDS[block::3]:
        try:
            World(store, seed).play()
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise


def broken_invariants(store):
    """One bug can break several, and which comes first depends on the seeds."""
    for seed in SEEDS:
        try:
            World(store, seed).play()
        except Broken as broken:
            yield broken.args[0]


def test_it_catches_a_guard_on_the_state_alone(store, monkeypatch):
    instance_of, hand, apply = {}, Handover._hand, Scheduler._apply

    def remember(self, active, instance):
        instance_of[instance.token] = active.run.key, instance.key
        hand(self, active, instance)

    def whatever_its_token(self, tx, event, *rest, **options):
        run_key, key = instance_of.get(event.token, (None, None))
        live = self.owned.active[run_key].live if run_key in self.owned.active else {}
        token = next((token for token, instance in live.items() if instance.key == key), event.token)
        apply(self, tx, replace(event, token=token), *rest, **options)

    monkeypatch.setattr(Handover, "_hand", remember)
    monkeypatch.setattr(Scheduler, "_apply", whatever_its_token)
    assert "a late report changes nothing" in broken_invariants(store)


def test_it_catches_a_decision_that_is_stored_after_its_success(store, monkeypatch):
    postponed, save, step = [], ActiveRun.save, Scheduler.step

    def without_decisions(self, tx, now, claimant):
        for change in self.planner.changes.changed.values():
            if "skip_decision" in change.fields:
                change.fields.remove("skip_decision")
                postponed.append(change.instance)
        return save(self, tx, now, claimant)

    def then_the_decisions(self):
        postponed.clear()
        step(self)
        for each in postponed:  # only a crash between the two commits shows the fault
            row = (task_instance.c.task_id == each.task_id) & (task_instance.c.map_index == each.map_index)
            with self.store.write() as tx:
                tx.execute(update(task_instance).where(row).values(skip_decision=each.skip_decision))

    monkeypatch.setattr(ActiveRun, "save", without_decisions)
    monkeypatch.setattr(Scheduler, "step", then_the_decisions)
    assert "a branch's success has its decision" in broken_invariants(store)
