"""Reads a DAG's recent runs in few requests, however often it runs.

The latest runs are read in full, many to a page. Of the earlier ones only the failed tasks are listed, and a green run
that has one is then read in full too.
"""

from collections.abc import Sequence
from datetime import datetime

from msgspec.structs import replace

from verdag.core.model.states import RUN_ENDED
from verdag.gate.sources.replies import Unreadable
from verdag.gate.sources.rest_shapes import PAGE
from verdag.prover.deployed.server import Server
from verdag.prover.deployed.shapes import Instance, Run, Shown

MOST_RUNS = 1_000
_LATEST_ROWS = 1_000  # task instances, of the latest runs
_SUSPECT_ROWS = 3_000  # of the earlier green runs that have a failed task; each run counts as a page at least
_FAILED_ROWS = 1_000
_ROWS_OF_A_RUN = 10_000


def with_runs(server: Server, shown: Shown, since: datetime) -> Shown:
    reader = _Reader(server, shown)
    listed, total = reader.ended_since(since)
    runs = reader.latest(listed)
    runs += reader.screened(listed[len(runs) :])
    return replace(shown, runs=runs, runs_left_out=max(total - len(runs), 0))


class _Reader:
    def __init__(self, server: Server, shown: Shown) -> None:
        self._server, self._dag_id = server, shown.dag.dag_id
        self._date = "execution_date" if server.api.is_airflow_2 else "run_after"
        self._runs_in_a_page = max(PAGE // max(len(shown.tasks), 1), 1)

    def ended_since(self, since: datetime) -> tuple[list[Run], int]:
        """A run that ends meanwhile pushes the others down, so one may be listed twice."""
        filters = {"state": sorted(RUN_ENDED), "end_date_gte": since.isoformat(), "order_by": f"-{self._date}"}
        rows, total = self._server.rows(
            self._server.api.runs_query(self._dag_id, **filters), "dag_runs", Run, MOST_RUNS
        )
        ended = (run for run in rows if run.state in RUN_ENDED and (run.end_date or since) >= since)
        runs = sorted({run.dag_run_id: run for run in ended}.values(), key=lambda run: run.date or since, reverse=True)
        return runs, total - len(rows) + len(runs)

    def latest(self, runs: Sequence[Run]) -> list[Run]:
        """Airflow 2 pages through task instances in no set order, so each request is for runs that fit in one page."""
        read, rows, size = list[Run](), 0, self._runs_in_a_page
        while (some := runs[len(read) : len(read) + size]) and rows < _LATEST_ROWS:
            if len(some) == 1:
                found = self._of_one(some[0])
            elif (in_a_page := self._between(some, PAGE)) is not None:
                found = in_a_page
            else:  # tasks were mapped, or other runs lie between these
                size = len(some) // 2
                continue
            read += [
                replace(run, instances=[each for each in found if each.dag_run_id == run.dag_run_id]) for run in some
            ]
            rows += max(len(found), PAGE)
        return read

    def screened(self, runs: Sequence[Run]) -> list[Run]:
        """As many of these as the limits allow, from the first on."""
        failed = None
        while any(run.is_green for run in runs):
            if (failed := self._between(runs, _FAILED_ROWS, state="failed")) is not None:
                break
            runs = runs[: len(runs) // 2]
        suspects, read, rows = {each.dag_run_id for each in failed or ()}, list[Run](), 0
        for run in runs:
            if not (run.is_green and run.dag_run_id in suspects):
                read.append(run)
            elif rows < _SUSPECT_ROWS:
                read.append(replace(run, instances=(found := self._of_one(run))))
                rows += max(len(found), PAGE)
            else:
                break
        return read

    def _of_one(self, run: Run) -> list[Instance]:
        found = self._instances(run.dag_run_id, {}, _ROWS_OF_A_RUN)
        if found is None:
            raise Unreadable(f"The run `{run.dag_run_id}` has over {_ROWS_OF_A_RUN:,} task instances.")
        return found

    def _between(self, runs: Sequence[Run], most: int, **filters: str) -> list[Instance] | None:
        first, last = runs[-1].date, runs[0].date
        if not (first and last):
            raise Unreadable(f"The server does not give the `{self._date}` of its runs.")
        dates = {f"{self._date}_gte": first.isoformat(), f"{self._date}_lte": last.isoformat()}
        return self._instances("~", filters | dates, most)

    def _instances(self, run_id: str, filters: dict[str, str], most: int) -> list[Instance] | None:
        """None if there are more than `most`. A row that paging lost would make a run look like another graph's."""
        query = self._server.api.instances_query(self._dag_id, run_id, **filters)
        for page in (PAGE, most):  # Airflow 2 can give them all at once
            rows, total = self._server.rows(query, "task_instances", Instance, most, or_none=True, page=page)
            if total > most:
                return None
            if len(distinct := {(each.dag_run_id, each.task_id, each.map_index): each for each in rows}) == total:
                return list(distinct.values())
        raise Unreadable(f"The pages of `{query}` repeat some rows, and so lack others.")
