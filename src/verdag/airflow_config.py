"""Airflow's own settings, read without importing Airflow."""

import configparser
import os
from pathlib import Path

from verdag.core.model.errors import InvalidInput


def airflow_setting(key: str, section: str = "core", default_home: Path | None = None) -> str | None:
    """An option from the environment or from airflow.cfg, looked for where Airflow looks."""
    if (value := os.environ.get(f"AIRFLOW__{section}__{key}".upper())) is not None:
        return value.strip()
    if not (path := airflow_config_file(default_home)):
        return None
    parser = configparser.ConfigParser(interpolation=None)
    try:
        parser.read(path, encoding="utf-8-sig")
    except (configparser.Error, UnicodeError) as error:
        raise InvalidInput(f"Cannot read {path}: {error}.", "Correct the file.") from None
    return parser.get(section, key, fallback=None)


def airflow_config_file(default_home: Path | None = None) -> Path | None:
    home = os.environ.get("AIRFLOW_HOME") or default_home
    path = os.environ.get("AIRFLOW_CONFIG") or (home and f"{home}/airflow.cfg")
    return Path(path).expanduser() if path else None
