"""Prints the API's documents as Airflow's commands do, down to how a list or a missing value looks in a cell."""

from collections.abc import Iterable, Mapping
from typing import Any

import msgspec

from verdag.cli.listing import OutputFormat, as_strings, print_rows

Document = Mapping[str, Any]


def print_documents(documents: Iterable[Document], output: OutputFormat) -> None:
    if output == OutputFormat.TABLE:
        documents = ({name: _in_table(value) for name, value in each.items()} for each in documents)
    elif output == OutputFormat.PLAIN:
        documents = ({name: _in_plain(value) for name, value in each.items()} for each in documents)
    print_rows(documents, output, sort_yaml=True)


def print_properties(document: Document, output: OutputFormat) -> None:
    """A table has a line for each key."""
    as_lines = ({"property_name": name, "property_value": value} for name, value in document.items())
    print_documents(as_lines if output in (OutputFormat.TABLE, OutputFormat.PLAIN) else [document], output)


def as_json(document: Document, keys: Iterable[str]) -> dict[str, Any]:
    """These keys, with their values as the API sends them."""
    return {name: msgspec.json.decode(msgspec.json.encode(document[name])) for name in keys}


def _in_table(value: Any) -> str:
    return ",".join(map(_in_table, value)) if isinstance(value, list | tuple) else str(value)


def _in_plain(value: Any) -> str:
    return "" if value is None else str(as_strings(value))
