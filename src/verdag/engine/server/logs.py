"""How a long-running process writes its own log."""

import logging
import time

from verdag.core.model.wording import CONTROLS


class _Lines(logging.Formatter):
    """Only an entry's first line starts at the margin, so a user's text cannot pass for an entry."""

    converter = staticmethod(time.gmtime)

    def format(self, record: logging.LogRecord) -> str:
        return CONTROLS.sub("\N{REPLACEMENT CHARACTER}", super().format(record)).replace("\n", "\n    ")


def to_stderr(level: str) -> None:
    """Libraries are heard only from warnings up: at lower levels some write whole URLs."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Lines("%(asctime)s %(levelname)-7s %(message)s", "%Y-%m-%dT%H:%M:%SZ"))
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    logging.getLogger("verdag").setLevel(level.upper())
