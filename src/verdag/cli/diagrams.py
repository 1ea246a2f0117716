"""Saves or shows a graph in the DOT language. A picture needs Graphviz."""

import shutil
import subprocess
import sys
from pathlib import Path

from verdag.core.model.errors import InvalidInput, Unsupported

SAVE_HELP = "Write the graph to this file. Other formats than .dot need Graphviz."
IMGCAT_HELP = "Draw the graph in iTerm, with Graphviz and imgcat."
_AS_SOURCE = (".dot", ".gv")
_REMEDIES = {"dot": "Install Graphviz, or save the graph as a .dot file.", "imgcat": "Install it from iTerm."}


def check_can_save(path: Path, flag: str) -> None:
    if not path.suffix[1:].isalnum():
        raise InvalidInput(f"{flag} cannot tell the format of {path}.", "End its name in .dot, .png or .svg.")
    if path.suffix.lower() not in _AS_SOURCE:
        _find("dot", flag)


def check_can_show(flag: str) -> None:
    for program in ("dot", "imgcat"):
        _find(program, flag)


def save(source: str, path: Path, flag: str) -> None:
    check_can_save(path, flag)
    kind = path.suffix.lower()
    content = source.encode() if kind in _AS_SOURCE else _through(["dot", f"-T{kind[1:]}"], source.encode(), flag)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise InvalidInput(f"Cannot write {path}: {error.strerror}.", f"Give another path to {flag}.") from None
    print(f"File {path} saved")


def show_image(source: str, flag: str) -> None:
    picture = _through(["imgcat"], _through(["dot", "-Tpng"], source.encode(), flag), flag)
    sys.stdout.flush()
    sys.stdout.buffer.write(picture)


def _find(program: str, flag: str) -> str:
    if not (path := shutil.which(program)):
        raise Unsupported(f"{flag} needs the program `{program}`, which is not on PATH.", _REMEDIES[program])
    return path


def _through(command: list[str], given: bytes, flag: str) -> bytes:
    done = subprocess.run([_find(command[0], flag), *command[1:]], input=given, capture_output=True, check=False)
    if done.returncode:
        raise InvalidInput(f"{flag}: `{' '.join(command)}` failed.", done.stderr.decode(errors="replace").strip())
    return done.stdout
