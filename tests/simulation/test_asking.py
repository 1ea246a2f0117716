"""`python -m tests.simulation --asking SEED` replays a failure."""

import pytest

from tests.simulation.asking import AskingWorld
from tests.simulation.invariants import Broken
from verdag.engine.scheduler import awaiting_input

pytestmark = pytest.mark.slow

SEEDS = range(80)


def test_no_answer_is_lost_or_made_up(store):
    endings = set()
    for seed in SEEDS:
        world = AskingWorld(store, seed)
        try:
            world.play()
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise
        endings.update(event.get("error_type", event.get("timedout")) for event in world.resumed)
    assert endings == {"timeout", True, False}


def test_it_catches_an_answer_that_came_before_the_task_had_parked(store, monkeypatch):
    monkeypatch.setattr(awaiting_input, "parked", lambda *_: None)
    with pytest.raises(Broken, match="an answered task does not wait"):
        for seed in SEEDS:
            AskingWorld(store, seed).play()
