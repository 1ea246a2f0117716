"""Rewrites the parts of the manual that come from the code: python -m scripts.generate_docs"""

import re
from pathlib import Path

from scripts import check_table, quirk_table, rule_table
from scripts.state_diagrams import diagram
from verdag.core.model.states import RUN_TRANSITIONS, TRANSITIONS

DOCS = Path(__file__).parents[1] / "docs"
GENERATED = re.compile(r"(<!-- generated: (.+?) -->\n).*?(<!-- end -->)", re.DOTALL)


def parts() -> dict[str, str]:
    return {
        "trigger rules": rule_table.table(),
        "order of checks": check_table.table(),
        "differences of Airflow": quirk_table.table(),
        **{f"instance moves by the {actor}": diagram(moves) for actor, moves in TRANSITIONS.items()},
        **{f"run moves by the {actor}": diagram(moves) for actor, moves in RUN_TRANSITIONS.items()},
    }


def refreshed(page: str) -> str:
    return GENERATED.sub(lambda found: f"{found[1]}\n{parts()[found[2]]}\n\n{found[3]}", page)


if __name__ == "__main__":
    for path in DOCS.rglob("*.md"):
        path.write_text(refreshed(path.read_text()))
