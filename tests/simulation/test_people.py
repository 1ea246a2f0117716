"""`python -m tests.simulation --people SEED` replays a failure."""

import itertools
from collections import Counter

import pytest

from tests.simulation import oracle
from tests.simulation.invariants import Broken
from tests.simulation.people import PeopleWorld
from verdag.engine.evidence_source import StoreSource
from verdag.engine.operations import clearing
from verdag.engine.store import runs
from verdag.gate import engine_runs, holds, judging
from verdag.gate.sources import rest_evidence, rest_versions

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("block", range(2))
def test_no_verdict_is_wrong(store, block):
    tally = Counter()
    for seed in range(block, 120, 2):
        try:
            PeopleWorld(store, seed, tally).play()
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise
    assert min(tally["denied"], tally["healthy after a clear"]) > 200
    assert tally["either"] < tally["healthy"] / 2


def nothing(*_):
    return ()


def made_last(source, dag_id):
    with source._store.read() as tx:
        return runs.get_run(tx, dag_id, "latest").run_id


# For each wrong ACCEPT that Verdag once gave: the code without its remedy, and what the oracle must then say.
FAULTS = {
    "no version on a try": ([(clearing, "record_versions", nothing)], oracle.OTHER_CODE),
    "no record of a clear": ([(clearing, "outdate", nothing), (engine_runs, "overtaken", nothing)], oracle.OLD_INPUT),
    "only the times of tries": ([(clearing, "outdate", nothing)], oracle.OLD_SKIP),
    "the run made last": ([(StoreSource, "newest_run", made_last)], "`latest` is tonight's run"),
    "no count of instances": ([(holds, "_expansions", nothing)], oracle.DELETED),
    "marks pass": ([(holds, "marks_that_hold", nothing)], oracle.MARKED),
    "marks go unsaid": ([(judging, "marks_accepted", lambda _: [])], "a verdict that rests on a mark says so"),
    "one tag is enough": ([(engine_runs, "rival_revisions", lambda _: None)], oracle.TWO_TAGS),
    "only logged marks": ([(rest_evidence, "unlogged_marks", lambda *_: {})], f"on Airflow 3.1, {oracle.MARKED}"),
    "only the run's version": (
        [(rest_versions.RunVersions, "ran_on", nothing)],
        f"on Airflow 3.1, {oracle.OTHER_CODE}",
    ),
    "no times of tries": ([(rest_evidence, "overtaken", lambda *_, **__: ())], f"on Airflow 3.1, {oracle.OLD_INPUT}"),
    "too careful": ([(holds, "outdated_work", lambda _: ["Who knows?"])], "a healthy run is accepted"),
}

# Where to begin looking, to save time. Any other start finds a seed too.
FIRST_SEED = {
    "no version on a try": 47,
    "no record of a clear": 29,
    "only the times of tries": 271,
    "no count of instances": 186,
    "marks go unsaid": 65,
    "only logged marks": 142,
    "only the run's version": 47,
    "no times of tries": 181,
}


@pytest.mark.parametrize("fault", FAULTS)
def test_it_catches(store, monkeypatch, fault):
    patches, expected = FAULTS[fault]
    for patch in patches:
        monkeypatch.setattr(*patch)
    for seed in itertools.islice(itertools.count(FIRST_SEED.get(fault, 12)), 500):
        try:
            PeopleWorld(store, seed).play()
        except Broken as broken:
            if broken.args[0] == expected:
                return
    pytest.fail("no seed notices")
