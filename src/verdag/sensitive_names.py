"""The names whose values are secrets, for the API's replies and for bundles alike."""

import functools
import re

from verdag.airflow_config import airflow_setting

MASK = "***"

# The names that Airflow treats as sensitive, and a few more. `_` stands for any separator, or none.
_NAMES = (
    "passwd|password|passphrase|secret|token|bearer|credential|authorization|auth_header|service_account|keyfile_dict"
    "|api_key|access_key|account_key|private_key|service_key|connection_string|dsn|proxy|proxies|webhook_url"
)


def is_sensitive(name: str) -> bool:
    return bool(sensitive_names().search(_normal(name)))


@functools.cache
def sensitive_names() -> re.Pattern[str]:
    """Finds them anywhere in a text. Airflow's `sensitive_var_conn_names` adds to them."""
    own = (airflow_setting("sensitive_var_conn_names") or "").split(",")
    names = "|".join([_NAMES, *filter(None, map(_normal, own))])
    return re.compile(names.replace("_", "[-_. ]?"), re.IGNORECASE)


def _normal(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name).strip("_")
