"""Imports the compiler once, and serves each line of standard input in a fork, as the runtime does."""

import json
import os
import sys
import traceback
from pathlib import Path

import msgspec

from verdag.runtime.compiler import compile_file, project_of


def serve(request):
    os.environ.update(request["environ"])
    compiled, loaded = compile_file(project_of(Path(request["root"]), request["file"]), request["file"])
    scope = {"loaded": loaded, "answer": None}
    exec(request["then"], scope)
    return {"compiled": compiled, "answer": scope["answer"]}


if __name__ == "__main__":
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
