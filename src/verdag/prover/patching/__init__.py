"""A repair as a change to the user's file, as code to paste, and in words.

A spec says on which line each DAG and task was made. From those lines and the syntax tree, `dag_block` and `task_calls`
work out what can be edited, and raise `CannotPatch` when in doubt. `parents` names
the parents of a leaf, by id only where `written_ids` allows it. Only `changes` imports libcst, to write the result.
"""
