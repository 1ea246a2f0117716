"""From a server to the proofs of its DAGs."""

from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from verdag.core.model import documents, limits
from verdag.core.model.compiled import Problem
from verdag.core.model.contract import Contract, load_contract
from verdag.core.model.errors import InvalidInput, NotFound, VerdagError
from verdag.core.model.spec import DagSpec
from verdag.core.model.spec_format import to_json
from verdag.gate.sources.replies import Unreadable
from verdag.prover import prove
from verdag.prover.allowances import Allowance, allowances_for
from verdag.prover.baseline import Baseline
from verdag.prover.deployed.grading import regraded
from verdag.prover.deployed.history import history_of
from verdag.prover.deployed.recent_runs import with_runs
from verdag.prover.deployed.result import Deployed, Deployment
from verdag.prover.deployed.server import Server, remedy_for
from verdag.prover.deployed.shapes import ListedDag, Shown
from verdag.prover.deployed.translation import translate
from verdag.prover.located import Proved
from verdag.prover.proof import TIME_LIMIT
from verdag.prover.prove_path import OnProgress, Proofs
from verdag.prover.time_limit import TimeLimit

HISTORY_DAYS = 30.0
_READERS = 4
_READ_AHEAD = 16  # DAGs


class ServerRequest(Struct, frozen=True, kw_only=True):
    dag_id: str | None = None
    contract: Path | None = None
    baseline: Path | None = None
    history_days: float = HISTORY_DAYS
    specs: Path | None = None
    time_limit: float = TIME_LIMIT


def prove_server(request: ServerRequest, server: Server, on_progress: OnProgress = lambda *_: None) -> Proofs:
    prover = _Prover(request, server)
    wanted = request.dag_id or (prover.contract and prover.contract.dag_id)
    dags, problems = ([server.dag(wanted)], []) if wanted else (server.dags(), server.unread_files())
    if not dags and not problems:
        raise NotFound(f"{server.url} shows this account no DAG.", "Use an account that may read DAGs.")
    proved = list[Proved]()
    for done, (dag, reading) in enumerate(prover.readings(dags)):
        on_progress("Proving DAGs", done, len(dags))
        try:
            shown = reading.result()
            dags += () if wanted else server.subdags(shown)
            proved.append(prover.proved(shown))
        except VerdagError as error:
            if wanted:
                raise
            remedy = remedy_for(error) if isinstance(error, Unreadable) else error.remedy or "Prove its file instead."
            problems.append(
                Problem(construct="server", file=dag.file, dag_id=dag.dag_id, message=error.message, remedy=remedy)
            )
    return Proofs(proved, problems, baseline=prover.baseline, deployment=prover.deployment)


class _Prover:
    def __init__(self, request: ServerRequest, server: Server) -> None:
        self._request, self._server = request, server
        self.contract: Contract | None = load_contract(request.contract) if request.contract else None
        self.baseline, self._known_runs = Baseline(request.baseline), _unexplained_in(request.baseline)
        self._allowances: list[Allowance] = allowances_for(Path.cwd())
        if not server.api.version:
            message = f"{server.url} does not show its version, so the rules to prove by are not known."
            raise Unreadable(message, "Let this account read the API's `/version`, or prove a checkout with --python.")
        self.deployment = Deployment(
            url=server.url,
            airflow_version=None if server.is_verdag else server.api.version,
            read_at=datetime.now(UTC).replace(microsecond=0),
            history_days=request.history_days,
        )

    def readings(self, dags: Sequence[ListedDag]) -> Iterator[tuple[ListedDag, Future[Shown]]]:
        """The next DAGs are read while one is proved. `dags` may grow meanwhile."""
        pool, ahead = ThreadPoolExecutor(_READERS), list[Future[Shown]]()
        try:
            for number, dag in enumerate(dags):
                ahead += [pool.submit(self._read, each) for each in dags[number + len(ahead) : number + _READ_AHEAD]]
                yield dag, ahead.pop(0)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def proved(self, shown: Shown) -> Deployed:
        dag_id, seconds = shown.dag.dag_id, self._request.time_limit
        spec, guesses, seen = translate(shown, self.deployment.airflow_version)
        proof = prove(spec, self.contract, self._allowances, time_limit=seconds)
        has_history = self._request.history_days and not shown.runs_unread
        history = history_of(shown, proof, self.contract, self._allowances) if has_history else None
        known = self.baseline.findings_of(dag_id)
        return Deployed(
            regraded(proof, guesses, history, self.contract, known, TimeLimit(seconds)),
            shown.dag.file,
            deployment=self.deployment,
            is_paused=bool(shown.dag.is_paused),
            outline_withheld=shown.nodes is None,
            guessed=[f"{each.claim[0].upper()}{each.claim[1:]}." for each in guesses if each.is_stated],
            seen=seen,
            history=history,
            history_unread=shown.runs_unread,
            has_new_unexplained=any(
                (dag_id, each.run_id) not in self._known_runs for each in (history.unexplained if history else ())
            ),
            spec_file=_saved(spec, self._request.specs) if self._request.specs else None,
        )

    def _read(self, dag: ListedDag) -> Shown:
        shown = self._server.shown(dag)
        if not (days := self._request.history_days):
            return shown
        try:
            return with_runs(self._server, shown, self.deployment.read_at - timedelta(days=days))
        except Unreadable as error:
            return replace(shown, runs_unread=f"{error.message} {remedy_for(error)}")


def _saved(spec: DagSpec, folder: Path) -> str:
    file = folder / f"{spec.dag_id}.json"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        file.write_text(to_json(spec) + "\n", encoding="utf-8")
    except OSError as error:
        raise InvalidInput(f"Cannot write {file}: {error.strerror}.", "Give another folder to --specs.") from None
    return str(file)


class _KnownRun(Struct):
    run_id: str


class _KnownHistory(Struct):
    unexplained: list[_KnownRun] = []


class _KnownDag(Struct):
    dag_id: str
    history: _KnownHistory | None = None


class _Known(Struct):
    dags: list[_KnownDag]


def _unexplained_in(baseline: Path | None) -> Collection[tuple[str, str]]:
    if baseline is None:
        return ()
    document = documents.parse_json(documents.read_file(baseline, limits.BASELINE_BYTES), str(baseline))
    dags = documents.convert(document, _Known, f"The baseline {baseline}", "Write it again.").dags
    return {(dag.dag_id, run.run_id) for dag in dags if dag.history for run in dag.history.unexplained}
