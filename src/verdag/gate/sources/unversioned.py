"""What code a run on Airflow 2 is credited with. That Airflow keeps only today's graph, tags and source."""

from collections.abc import Mapping

from verdag.core.model.reasons import listing

Operators = Mapping[str, str | None]  # by task id. None where the source does not tell

_NO_VERSIONS = "Airflow 2 keeps no versions"
_NEEDS_A_START = "The API of Airflow 2.9 shows a DAG's tasks only if it has a `start_date`."


def misfit(of_run: Operators, of_graph: Operators | None) -> str | None:
    """Why the run is not credited with today's code, if it is not."""
    if of_graph is None:
        return (
            f"{_NO_VERSIONS} and did not show the DAG's current tasks, so the run is not credited with its tag. "
            f"{_NEEDS_A_START}"
        )
    shared = of_run.keys() & of_graph.keys()
    kinds = {
        "new": of_graph.keys() - shared,
        "gone": of_run.keys() - shared,
        "with another operator": {each for each in shared if len({of_run[each], of_graph[each]} - {None}) > 1},
    }
    if changes := "; ".join(f"{kind}: {listing(sorted(names))}" for kind, names in kinds.items() if names):
        return (
            f"{_NO_VERSIONS}, and the run's tasks do not fit the current graph ({changes}), "
            "so the run is not credited with the current tag."
        )
    return None


def credit_warning(revision: str | None, source_sha256: str | None) -> str:
    return (
        f"{_NO_VERSIONS}. The run is credited with {_pins(revision, source_sha256) or 'the current edges'} "
        "because its tasks fit the current graph. It may have run earlier code with the same tasks."
    )


def unchecked_warning(revision: str | None, source_sha256: str | None) -> str:
    return (
        f"{_NO_VERSIONS}. The run is credited with {_pins(revision, source_sha256) or 'the current code'}, and only a "
        f"contract's inventory can show that its tasks fit. It may have run earlier code. {_NEEDS_A_START}"
    )


def _pins(revision: str | None, source_sha256: str | None) -> str:
    pins = {f"the current tag `graph_revision:{revision}`": revision, "the hash of the current file": source_sha256}
    return " and ".join(words for words, shown in pins.items() if shown)
