"""The names whose values are secrets."""

import functools
import re

from verdag.airflow_config import airflow_setting

# The names that Airflow treats as sensitive, and a few more. `_` stands for any separator, or none.
_NAMES = (
    "passwd|password|passphrase|secret|token|bearer|credential|authorization|auth_header|service_account|keyfile_dict"
    "|api_key|access_key|account_key|private_key|service_key|connection_string|dsn|proxy|proxies|webhook_url"
)
_COUNT = re.compile(r"tokens|token_?count")  # of a language model


def is_sensitive(name: str) -> bool:
    return _is_among(sensitive_names().pattern, name)


def mentions_a_name(text: str) -> bool:
    return bool(sensitive_names().search(lower(text)))


def is_secret(name: object, value: object) -> bool:
    """Whether a value is a secret by its name alone."""
    if not (isinstance(name, str) and is_sensitive(name)) or value is True or not value:
        return False
    return not (isinstance(value, int | float) and _COUNT.search(_normal(name)))


@functools.cache
def sensitive_names() -> re.Pattern[str]:
    """Finds them anywhere in a text of lower case. Airflow's `sensitive_var_conn_names` adds to them."""
    own = (airflow_setting("sensitive_var_conn_names") or "").split(",")
    names = "|".join([_NAMES, *filter(None, map(_normal, own))])
    return re.compile(names.replace("_", "[-_. ]?"))


def lower(text: str) -> str:
    """Each character keeps its place. Searching this is several times faster than ignoring case."""
    return text.replace("\N{LATIN CAPITAL LETTER I WITH DOT ABOVE}", "I").lower()


@functools.lru_cache(maxsize=1024)
def _is_among(names: str, name: str) -> bool:
    return bool(re.search(names, _normal(name)))


def _normal(name: str) -> str:
    return re.sub(r"[\W_]+", "_", lower(name)).strip("_")
