"""`--python`: has an interpreter with an Airflow of its own read DAG files, through `verdag.extractor`.

environment  what that interpreter is started with
channel      the sockets to it and to its forks
reader       the orders, and what comes of the replies
"""

from verdag.dagfiles.interpreter.reader import interpreter_reader

__all__ = ["interpreter_reader"]
