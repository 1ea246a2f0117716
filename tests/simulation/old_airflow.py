"""The simulated run as the REST API of Airflow 3.1 would show it.

No try is in its audit log. A mark is logged under the run that the person had open, or not at all if made in bulk.
"""

import json
from urllib.parse import parse_qs, urlsplit

import msgspec

from tests.simulation.invariants import require
from tests.simulation.oracle import EAGER, MARKED, OLD_INPUT, OTHER_CODE, TWO_TAGS, is_pinned
from verdag.core.model.dates import parse_moment
from verdag.gate import judge
from verdag.gate.sources.replies import Replies, Reply
from verdag.gate.sources.rest import RestSource
from verdag.gate.sources.source import observe


class OldAirflow:
    def __init__(self, world):
        self.world, self.events = world, []
        self.rows, self.updated, self.versions = {}, {}, {}
        self.plain = set()  # marks that this Airflow has the means to show
        self.is_touched = False

    def saw(self, rows, *, by_person):
        for key, row in rows.items():
            old = self.rows.get(key)
            if old is None or (old.state, old.try_number) != (row.state, row.try_number):
                is_reported = row.state == "success" and not by_person  # to an API server, which writes it at once
                self.updated[key] = row.end_date if is_reported else self.world.clock()
                if old is None or old.state == "none" or old.try_number != row.try_number:
                    self.versions[key] = self.world.version
        self.is_touched |= by_person and rows != self.rows
        self.rows = rows
        self.plain = {key for key in self.plain if key in rows and rows[key].state == "success"}

    def log(self, event, task_id=None, run_id="run", **extra):
        when, self.is_touched = self.world.clock(), True
        self.events.append(
            {"event": event, "when": when, "run_id": run_id, "task_id": task_id, "extra": json.dumps(extra)}
        )

    def log_mark(self, keys, tasks, state):
        [named] = tasks.named or [""]
        task_id, index = (named, None) if isinstance(named, str) else named
        self.is_touched = True
        how = self.world.rng.choice(["here", "past", "bulk"])
        named_rows = [key for key in self.rows if key[0] == task_id and index in (None, key[1])]
        # A logged mark on a task that had earned its state is taken for a mark, to be safe.
        if how != "bulk" and set(named_rows) <= set(keys):
            extra = {"new_state": state, "map_index": index, "include_downstream": tasks.downstream}
            self.log("patch_task_instance", task_id, "run" if how == "here" else "later", include_past=True, **extra)
            work = self.world.oracle.work
            self.plain.update(key for key in keys if self.rows[key].state == "failed" and work[key].ran)

    def compare(self):
        world, oracle = self.world, self.world.oracle
        seen = observe(RestSource, Replies(self.fetch), "dag", "run")
        is_latest = world.version.number == max(world.versions)
        for contract in (None, *world.contracts):
            verdict = judge(contract, seen, "run")
            if verdict.accepted:
                shown = self.shown(contract, is_latest)
                wrong = [each for each in oracle.denials(world.run, contract, world.clock()) if each in shown]
                require(not wrong, f"on Airflow 3.1, {wrong and wrong[0]}", verdict, contract, self.rows)
                ran = any(w.ran and not w.marked for key, w in oracle.work.items() if self.rows[key].state == "success")
                require(seen.warnings or not ran, "on Airflow 3.1, a mark that cannot be ruled out gets a warning")
            elif is_latest and not self.is_touched and not any(each.may_fail for each in world.version.spec.tasks):
                healthy = oracle.is_healthy(world.run, contract)
                require(not healthy, "on Airflow 3.1, a healthy run is accepted", verdict, contract, self.rows)

    def shown(self, contract, is_latest):
        """The kinds of denial of which this Airflow shows a case."""
        oracle, tasks = self.world.oracle, self.world.graph.tasks
        # Without a contract, the gate takes every task with a teardown's rule for one that may fail.
        counted = {each for each in oracle.counted(contract) if contract or "setup" not in tasks[each].trigger_rule}
        own = {key: work for key, work in oracle.work.items() if key[0] in counted}
        ran = {key: work for key, work in own.items() if self.rows[key].state == "success" and not work.marked}
        began_after = (
            parent
            for key, work in ran.items()
            if key[1] < 0 and tasks[key[0]].trigger_rule not in EAGER
            for parent, edition in work.inputs.items()
            if oracle.edition[parent] != edition and parent in oracle.work and oracle.work[parent].ran
            if self.rows[parent].start_date > self.rows[key].start_date and not oracle.work[parent].marked
        )
        has_teardown = any(each.role or "setup" in each.trigger_rule for each in tasks.values())  # setups go unnamed
        kinds = {
            TWO_TAGS: is_latest,
            MARKED: any(self.versions[key] == self.world.version for key in self.plain & own.keys()),
            OLD_INPUT: is_latest and not has_teardown and any(began_after),
            OTHER_CODE: contract
            and len(self.world.version.spec.about.tags) == 1
            and any(w.ran and not any(is_pinned(c, contract) for c in w.was_around) for w in ran.values()),
        }
        return {kind for kind, is_shown in kinds.items() if is_shown}

    def fetch(self, request):
        url = urlsplit(request)
        query = {name: values[0] for name, values in parse_qs(url.query).items()}
        return Reply(request, 200, msgspec.json.encode(self.answer(url.path.split("/")[3:], query)))

    def answer(self, path, query):
        world, latest, versions = self.world, self.world.specs[-1], self.world.versions
        match path:
            case ["eventLogs"]:
                return _page("event_logs", [e for e in self.events if query.get("run_id") in (None, e["run_id"])])
            case ["dagSources", _]:
                return {"content_sha256": versions[int(query["version_number"])].spec.about.source_sha256}
            case ["dags", _, "details"]:
                return {
                    "tags": [{"name": tag} for tag in latest.about.tags],
                    "latest_dag_version": _of(versions[max(versions)]),
                }
            case ["dags", _, "tasks"]:
                return {"tasks": [_task(each, latest) for each in latest.tasks]}
            case ["dags", _, "dagRuns", _, "taskInstances", _, "logs", _]:
                return {"has_failure": False}  # no log is kept
            case ["dags", _, "dagRuns", _]:
                dates = {name: getattr(world.run, name) for name in ("state", "queued_at", "start_date", "end_date")}
                return {"dag_id": "dag", "dag_run_id": "run", "dag_versions": [_of(world.version)], **dates}
        since = parse_moment(query.get("updated_at_gte", "2000-01-01"), "updated_at_gte")
        return _page("task_instances", [self.instance(r) for key, r in self.rows.items() if self.updated[key] >= since])

    def instance(self, row):
        names = "task_id", "map_index", "state", "try_number", "start_date", "end_date"
        task = self.world.graph.tasks.get(row.task_id)
        operator = "EmptyOperator" if task and task.type == "empty" else "PythonOperator"
        version = _of(self.versions[row.key])
        return {**{name: getattr(row, name) for name in names}, "operator": operator, "dag_version": version}


def _page(name, rows):
    return {name: rows, "total_entries": len(rows)}


def _of(version):
    return {"version_number": version.number, "created_at": version.created_at}


def _task(task, spec):
    children = [each.task_id for each in spec.tasks if task.task_id in each.depends_on]
    is_mapped = bool(task.mapping and not task.mapping.group)
    return {
        "task_id": task.task_id,
        "trigger_rule": task.trigger_rule,
        "downstream_task_ids": children,
        "is_mapped": is_mapped,
    }
