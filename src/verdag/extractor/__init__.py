"""Reads DAG files into specs, in any interpreter that has Airflow 2.9 or later. The engine's compiler builds on it.

It needs only the standard library of Python 3.9, and its imports of itself are relative, because `--python` loads it
by its path under another name. Only `stand_ins` patches anything.

start, server, reading   the process that `--python` starts: it imports Airflow, forks, and reads one file in each fork
airflow_names            where each of Airflow's names lives, by version
python_versions          what Python 3.9 and 3.10 lack
project, load, graphs    import a file with its helper modules, plugins and cluster policies
watching, places         find the line on which each DAG and task is made
specs                    joins `translate`, `schedule`, `mapping`, `branching`, `about` and `hints` into a spec
problems, missing        give what went wrong a place and a remedy

`records`, `syntax`, `factories`, `sources`, `installed` and `lock_files` import no Airflow, and all of Verdag
may use them.
"""
