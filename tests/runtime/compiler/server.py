"""Imports the compiler once, and serves each line of standard input in a fork, as the runtime does."""

import json
import os
import sys
import traceback
from pathlib import Path

import msgspec

from verdag.runtime import speedups
from verdag.runtime.compiler import import_file, project_of, with_specs


def serve(request):
    os.environ.update(request["environ"])
    compiled, loaded = import_file(project_of(Path(request["root"]), request["file"]), request["file"])
    compiled = with_specs(compiled, loaded) if loaded else compiled
    scope = {"loaded": loaded, "answer": None}
    exec(request["then"], scope)
    return {"compiled": compiled, "answer": scope["answer"]}


if __name__ == "__main__":
    speedups.install(speedups.FOR_IMPORTS)
    replies = os.fdopen(int(sys.argv[1]), "wb", buffering=0)
    for line in sys.stdin:
        if os.fork() == 0:
            try:
                replies.write(msgspec.json.encode(serve(json.loads(line))) + b"\n")
                os._exit(0)
            except BaseException:
                traceback.print_exc()
                os._exit(1)
        if os.wait()[1]:
            replies.write(b"null\n")
