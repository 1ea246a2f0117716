"""What the prover may assume of a task, read from its arguments and its code. None of that code is run.

Whatever a piece of code refers to counts as something that it may call. That finds more than runs, and so errs on
the side of "can skip". From the bottom up:

- `syntax` parses files, and `mentions` lists what a function refers to.
- `modules` finds the source of an import, `libraries` says which installed code matters, and `names` resolves names.
- `links` leads from one function, class or value to the next, and `reach` sums up all that a task can get to.
- `task_reader`, `doubts`, `switches`, `bash_tasks`, `raising` and `choices` each answer one question about a task,
  and `task_hints` joins the answers.
"""

from .task_hints import Hints

__all__ = ["Hints"]
