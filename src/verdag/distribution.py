"""Which of the two distributions is installed: `verdag`, or `verdag-lite`, which has no engine."""

from importlib.util import find_spec

from verdag.core.model.errors import Unsupported

HAS_ENGINE = find_spec("verdag.engine") is not None


def require_engine(what: str, otherwise: str = "") -> None:
    if not HAS_ENGINE:
        remedy = (
            "Install the whole of Verdag, with `pip install .` in its checkout. Give it an environment of its own, "
            "because it brings Airflow 3.3."
        )
        raise Unsupported(
            f"{what} needs Verdag's engine, which verdag-lite does not have.", f"{otherwise} {remedy}".strip()
        )
