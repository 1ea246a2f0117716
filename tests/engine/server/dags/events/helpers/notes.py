import json
import os
from pathlib import Path

SCRATCH = Path(os.environ["SCRATCH"])


def note(name, value):
    with (SCRATCH / f"{name}.jsonl").open("a") as file:
        file.write(json.dumps(value, default=repr) + "\n")
