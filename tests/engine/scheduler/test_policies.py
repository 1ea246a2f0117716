"""What the scheduler asks of weight strategies and the mutation hook, and what it does with the answers."""

from sqlalchemy import insert

from tests.support.explaining import why
from tests.support.specs import dag, task
from verdag.core.model.about import DagAbout, TaskAbout
from verdag.core.model.policies import INSTANCE_HOOK, Mutation
from verdag.core.model.questions import Failure, Mutated
from verdag.core.model.spec import Mapping, Output
from verdag.engine import operations
from verdag.engine.operations.clearing import Clear, clear
from verdag.engine.store import admission
from verdag.engine.store.instances import read_tries
from verdag.engine.store.tables.configuration import pool

HOOKED = DagAbout(policies=(INSTANCE_HOOK,))
BROKEN = Mutated(failure=Failure("The hook raised.", "Correct it.", "Traceback"))


def given(**changes):
    return Mutated(
        Mutation(**{"pool": "default_pool", "pool_slots": 1, "queue": "default"} | changes, changed=(*changes,))
    )


def answer(engine, decide=lambda _: given(), batch=None, most=None):
    """The one open question. Gives the tries that it was about."""
    if batch is None:
        [batch] = engine.scheduler.questions
        engine.scheduler.questions.clear()
    engine.scheduler.answered(batch, [decide(each) for each in batch.question.tries[:most]])
    engine.settle()
    return [(each.task_id, each.map_index, each.occasion, each.tries) for each in batch.question.tries]


def test_a_run_is_asked_about_once_and_only_that_run_waits(engine):
    run = engine.trigger(dag(task("a"), task("b", "a"), about=HOOKED))
    other = engine.trigger(dag(task("x"), dag_id="other"))
    assert not engine.live(run) and set(engine.live(other)) == {"x"}
    assert why(engine, run, "a") == "waits for the cluster policy `task_instance_mutation_hook` to answer for `a`"
    changes = {"queue": "gpu", "executor_config": {"image": "big"}, "run_as_user": "etl", "max_tries": 2}
    assert answer(engine, lambda _: given(**changes)) == [("a", -1, "creation", 0), ("b", -1, "creation", 0)]
    engine.end("a", run=run)
    assignment = engine.live(run)["b"]
    assert {name: getattr(assignment, name) for name in changes} == changes and not engine.scheduler.questions
    assert "run_as_user" in assignment.requires  # or a worker of an older release would run it as itself
    assert why(engine, run, "a").endswith("hook set queue=gpu, executor_config, run_as_user=etl, max_tries=2")


def test_each_instance_takes_slots_of_the_pool_that_it_was_given(engine):
    with engine.store.write() as tx:
        tx.execute(insert(pool).values(name="small", slots=3))
    run = engine.trigger(dag(task("a"), task("b"), task("c"), about=HOOKED))
    answer(engine, lambda each: given() if each.task_id == "c" else given(pool="small", pool_slots=2))
    assert set(engine.live()) == {"a", "c"}
    assert why(engine, run, "b").startswith("waits for room in the pool `small`: 2 of 3 slots are in use")
    with engine.store.read() as tx:  # as another server sees it
        assert {(each.pool, each.slots) for each in admission.holdings(tx)} == {("small", 2), ("default_pool", 1)}
    engine.end("a")
    assert set(engine.live()) == {"b", "c"}


def test_nothing_of_a_run_starts_until_every_weight_is_known(engine):
    about = DagAbout(tasks={"each": TaskAbout(weight_strategy="team.ByIndex")})
    tasks = task("items"), task("each", "items", mapping=Mapping(Output("items"))), task("plain", "items")
    engine.trigger(dag(*tasks, about=about, max_active_tasks=1))
    [before_expansion] = engine.scheduler.questions
    engine.scheduler.questions.clear()
    engine.end("items", map_length=3, has_result=True)

    def by_index(each):
        return given(priority_weight=2 * each.map_index)

    answer(engine, by_index, before_expansion)
    assert answer(engine, by_index, most=2) == [("each", index, "expansion", 0) for index in range(3)]
    assert not engine.live()
    assert answer(engine, by_index) == [("each", 2, "expansion", 0)]
    engine.finish()
    order = [(each.task_id, each.map_index) for each in engine.executor.launched[1:]]
    assert order == [("each", 2), ("each", 1), ("plain", -1), ("each", 0)]


def test_each_retry_and_clear_is_asked_about_and_keeps_its_answer(engine):
    run = engine.trigger(dag(task("a", retries=1, retry_delay=0), about=HOOKED))
    answer(engine, lambda _: given(queue="first"))
    engine.end("a", "failed")
    assert not engine.live() and answer(engine, lambda _: given(queue="second")) == [("a", -1, "retry", 1)]
    engine.end("a")
    with operations.begin(engine.store, "someone", now=engine.clock()) as op:
        clear(op, [run], Clear())
    engine.settle()
    assert answer(engine) == [("a", -1, "clear", 2)] and engine.live()["a"].queue == "default"
    with engine.store.read() as tx:
        assert [each.mutation.queue for each in read_tries(tx, run.key, "a", -1)] == ["first", "second"]


def test_a_restart_asks_again_only_what_has_no_answer(engine):
    engine.trigger(dag(task("a", pool="nowhere"), task("b", "a"), about=HOOKED))
    answer(engine, lambda _: given(pool="nowhere"), most=1)
    engine.restart()
    assert answer(engine) == [("b", -1, "creation", 0)]


def test_an_answer_from_before_a_clear_is_dropped(engine):
    run = engine.trigger(dag(task("a"), about=HOOKED))
    stale = engine.scheduler.questions.pop()
    with operations.begin(engine.store, "someone", now=engine.clock()) as op:
        clear(op, [run], Clear())
    answer(engine, lambda _: given(queue="stale"), stale)
    assert not engine.live()
    answer(engine)
    assert engine.live()["a"].queue == "default"


def test_a_failure_costs_only_a_try_that_is_due(engine):
    run = engine.trigger(dag(task("a", retries=1, retry_delay=5), task("b", "a"), about=HOOKED))
    answer(engine, lambda _: BROKEN)
    assert engine.states(run) == {"a": "up_for_retry", "b": "none"} and not engine.scheduler.questions
    assert why(engine, run, "a").endswith("since it could not be started: The hook raised. Correct it.")
    engine.advance(5)
    assert answer(engine) == [("a", -1, "retry", 1)]
    engine.end("a")
    assert answer(engine, lambda _: BROKEN) == [("b", -1, "creation", 0)]
    assert engine.read(run).state == "failed" and engine.instances(run)["b"].error == "Traceback"
