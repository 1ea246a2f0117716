"""Reads DAG files into specs, in any interpreter that has Airflow 2.9 or later. The engine's compiler builds on it.

It needs only the standard library of Python 3.9, and its imports of itself are relative, because `--python` loads it
by its path under another name.
"""
