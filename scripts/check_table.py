"""Prints the order of checks on a task, for the docs, from the planner's own table."""

from verdag.core.planner.checks import ORDER


def table() -> str:
    rows = [f"| {number} | {step.when}. | **{step.ruling or 'waits'}** |" for number, step in enumerate(ORDER, 1)]
    return "\n".join(["| Line | The first line that holds of a task | The task |", "|---|---|---|", *rows])


if __name__ == "__main__":
    print(table())
