"""Run by its path, with the descriptor of a socket. Any Python can parse this file, so that an old one can say so."""

from __future__ import annotations

import os
import sys

PACKAGE = "verdag_extractor"  # `verdag` is left to the environment, whose DAGs may import the sensor from it


def main():  # type: ignore[no-untyped-def]
    import importlib.util

    folder = os.path.dirname(os.path.realpath(__file__))  # noqa: PTH120
    sys.path[:] = [each for each in sys.path if os.path.realpath(each) != folder]  # our modules would hide others
    spec = importlib.util.spec_from_file_location(PACKAGE, os.path.join(folder, "__init__.py"))  # noqa: PTH118
    assert spec and spec.loader
    sys.modules[PACKAGE] = importlib.util.module_from_spec(spec)
    importlib.import_module(PACKAGE + ".server").main(int(sys.argv.pop()))


if __name__ == "__main__":
    if sys.version_info < (3, 9):  # noqa: UP036
        os.write(int(sys.argv[1]), ('{"old_python": "' + sys.version.split()[0] + '"}\n').encode())
    else:
        main()  # type: ignore[no-untyped-call]
