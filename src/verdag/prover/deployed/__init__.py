"""Proves the DAGs that a server has deployed, from what its API shows of them and of their recent runs.

Only `server` and `recent_runs` make requests. `translation` turns the replies into a spec and a list of guesses,
`lessons` corrects that spec by the runs, and `history` counts how often each finding has happened.
"""
