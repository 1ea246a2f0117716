"""Decides whether tasks may share one import of a file, from two imports of it: one traced, and one not."""

import hashlib

import msgspec

from verdag.core.model import wire
from verdag.core.model.attempts import Isolation
from verdag.core.model.compiled import Unrepeatable
from verdag.core.model.runs import Code
from verdag.dagfiles.checkout import libraries

# On macOS, system libraries can crash in a child that was forked and did not start a new program.
FORK_IS_SAFE = libraries.FORK_IS_SAFE
_TRACING_SLOWS = 10
_REMEMBERED = 10_000


def isolation_of(chosen: Isolation | None, *, repeats: bool) -> Isolation:
    return chosen or (Isolation.FORK if repeats and FORK_IS_SAFE else Isolation.FRESH)


def explain(chosen: Isolation | None, cause: Unrepeatable | None) -> str:
    if chosen:
        shares = cause and chosen is not Isolation.FRESH
        return "It was chosen with --isolation or VERDAG_ISOLATION." + (
            f" Tasks share one import of the file, although {cause}." if shares else ""
        )
    if cause:
        return f"Each task imports the file for itself, because {cause}."
    if not FORK_IS_SAFE:
        return "Each task imports the file for itself, because a fork is not safe on macOS."
    return "Tasks share one import of the file, which was shown to be repeatable."


class Passed:
    """What the imports that passed both checks left behind. One that leaves the same needs no trace of its own."""

    def __init__(self) -> None:
        self._states: dict[tuple[str, str], bytes] = {}

    def note(self, code: Code, loaded: wire.Loaded, *, repeats: bool) -> None:
        self._states.pop((code.root, code.file), None)
        if repeats and loaded.state:
            self._states[code.root, code.file] = _hash(loaded)
            if len(self._states) > _REMEMBERED:
                del self._states[next(iter(self._states))]

    def has(self, code: Code) -> bool:
        return (code.root, code.file) in self._states

    def matches(self, code: Code, loaded: wire.Loaded) -> bool:
        return self._states.get((code.root, code.file)) == _hash(loaded)


def _hash(loaded: wire.Loaded) -> bytes:
    return hashlib.sha256(msgspec.msgpack.encode(loaded.state, order="sorted")).digest()


def trace_order(code: Code, timeout: float) -> wire.Load:
    return wire.Load(code, timeout * _TRACING_SLOWS, trace=True, describe=True)


def compare(code: Code, plain: wire.Loaded, traced: wire.Loaded) -> Unrepeatable | None:
    """None only if both checks pass. A file that fails in the same way twice is repeatable too."""
    if cause := traced.unrepeatable or plain.unrepeatable:
        return cause
    if plain.problem or traced.problem:
        alike = plain.problem and traced.problem and plain.problem.place == traced.problem.place
        raised = plain.compiled is not None  # and so was not cut off, as on a busy machine
        return None if alike and raised else Unrepeatable("did not end in the same way twice", code.file)
    for name, held in (traced.state | plain.state).items():
        if plain.state.get(name) != traced.state.get(name):
            return Unrepeatable(f"gives {name.partition(chr(0))[2]} another value each time", held.file, held.line)
    return None
