"""Turns a DAG file into specs. It imports Airflow and the user's code, so it runs in a child process."""

from verdag.extractor.load import LoadedFile
from verdag.runtime.compiler.compile import import_file, with_specs
from verdag.runtime.compiler.load import load_file
from verdag.runtime.compiler.project import project_of

__all__ = ["LoadedFile", "import_file", "load_file", "project_of", "with_specs"]
