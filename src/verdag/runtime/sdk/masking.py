"""Joins the SDK's masker, which learns of secrets as a task reads them, to Verdag's names and forms."""

import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from airflow.configuration import conf
from airflow.sdk import Connection
from airflow.sdk.log import mask_secret

from verdag.extractor.targets import Target, value_of
from verdag.extractor.values import plain
from verdag.masking import MASK, SHORTEST_UNMISTAKABLE, Secrets, is_sensitive, mentions_a_name

_MODULE = "airflow.sdk._shared.secrets_masker"
_ADD = Target(f"{_MODULE}:SecretsMasker.add_mask", "Learns of each secret, and of those in a JSON text.")
_BY_NAME = Target(f"{_MODULE}:SecretsMasker.should_hide_value_for_key", "The SDK knows fewer sensitive names.")
_REDACT = Target(f"{_MODULE}:SecretsMasker.redact", "The SDK finds only a secret's plain form, and then cuts the text.")
_masker = value_of(f"{_MODULE}:_secrets_masker", "The masker that is told of every secret that a task reads.")
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)

secrets = Secrets()
known: set[str] = set()
"""What `secrets` holds, for the agent."""

_patterns_seen: set[str] = set()


def install() -> None:
    _ADD.wrap(_add)
    _BY_NAME.wrap(_is_sensitive)
    _REDACT.wrap(_redact)
    secrets.hide("token=x")  # compiles the patterns once, and not in each fork
    for secret in _configured():
        _masker().add_mask(secret)
    # A task or its subprocess can print these without ever asking the SDK for them.
    learn([each for each in _inherited() if len(each) >= SHORTEST_UNMISTAKABLE and not each.isalpha()])


def note_variable(key: str, value: str | None) -> None:
    if value and (is_sensitive(key) or _members(value)):  # the SDK warns of a short value, whatever its name
        _masker().add_mask(value, key)


def note_arguments(arguments: object) -> None:
    """Those under sensitive names, at any depth, are secrets. The agent is told of them."""
    for name, value in _members(json.dumps(plain(arguments))):
        mask_secret(value, name)


def learn(found: list[str]) -> None:
    secrets.add(found)
    known.update(found)


def _add(original: Callable[..., None], masker: Any, secret: Any, name: str | None = None) -> None:
    original(masker, secret, name)
    if masker is _masker() and isinstance(secret, str):
        if new := masker.patterns - _patterns_seen:
            learn([_ESCAPE.sub(r"\1", pattern) for pattern in new])
            _patterns_seen.update(new)
        for key, value in _members(secret):
            masker.add_mask(value, key)


def _is_sensitive(original: Callable[..., bool], masker: Any, name: object) -> bool:
    if masker is _masker():
        return isinstance(name, str) and masker.hide_sensitive_var_conn_fields and is_sensitive(name)
    return original(masker, name)


def _redact(original: Callable[..., Any], masker: Any, item: Any, name: Any = None, *args: Any, **options: Any) -> Any:
    """Only objects such as sets and those of Kubernetes are left to the SDK."""
    if masker is _masker() and options.get("replacement", MASK) == MASK:  # a provider may have its own of either
        return secrets.hide(item, name, lambda other: original(masker, other))
    if masker.patterns is _masker().patterns:  # OpenLineage's copy, whose expression lacks the secrets read since
        masker.replacer = _masker().replacer
    return original(masker, item, name, *args, **options)


def _members(text: str) -> list[tuple[str, str]]:
    """The strings under sensitive names, at any depth, if the text is JSON."""
    found: list[tuple[str, str]] = []

    def collect(pairs: list[tuple[str, Any]]) -> None:
        for key, value in pairs:
            if is_sensitive(key):
                found.extend(
                    (key, each) for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)
                )

    if text.lstrip().startswith(("{", "[")) and mentions_a_name(text):
        with suppress(ValueError, RecursionError):
            json.loads(text, object_pairs_hook=collect)
    return found


def _configured() -> Iterator[str]:
    """Such as AIRFLOW__SMTP__SMTP_PASSWORD. Airflow's own way would also run each setting's `_cmd`."""
    for section, key in conf.sensitive_config_values:
        if section != "database" and (value := os.environ.get(f"AIRFLOW__{section}__{key}".upper())):
            yield value


def _inherited() -> Iterator[str]:
    for name, text in os.environ.items():
        if name.startswith("AIRFLOW_VAR_"):
            yield from (value for _, value in _members(text))
            if _masker().should_hide_value_for_key(name.removeprefix("AIRFLOW_VAR_")):
                yield text
        elif name.startswith("AIRFLOW_CONN_"):
            with suppress(Exception):  # whoever reads it hears what is wrong with it
                found = (Connection.from_json if text.lstrip().startswith("{") else Connection.from_uri)(text, name)
                yield from (value for _, value in _members(found.extra or ""))
                yield str(found.password or "")
