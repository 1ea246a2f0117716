"""Variables, Connections and pools."""

from msgspec import Struct

from verdag.core.model import limits
from verdag.core.model.errors import InvalidInput

UNLIMITED = -1


class Variable(Struct, frozen=True):
    key: str
    value: str | None
    description: str | None = None


class SavedConnection(Struct, frozen=True, kw_only=True):
    """What Airflow calls a Connection. `extra` is the text of a JSON object."""

    conn_id: str
    conn_type: str
    description: str | None = None
    host: str | None = None
    login: str | None = None
    password: str | None = None
    schema: str | None = None
    port: int | None = None
    extra: str | None = None


class Pool(Struct, frozen=True):
    name: str
    slots: int
    description: str | None = None
    include_deferred: bool = False


def check_name(name: str, what: str) -> None:
    if not name.strip():
        raise InvalidInput(f"{what} is empty.", "Give it one.")
    if len(name) > limits.ID_CHARS:
        raise InvalidInput(f"{what} is over {limits.ID_CHARS} characters long.", "Shorten it.")


def check_texts(record: Struct, what: str, limit: int) -> None:
    try:
        size = sum(
            len(text.encode()) for name in record.__struct_fields__ if isinstance(text := getattr(record, name), str)
        )
    except UnicodeEncodeError:
        raise InvalidInput(
            f"{what} holds bytes that are not text.", "Encode them first, such as with base64."
        ) from None
    limits.check_size(what, size, limit, "Keep the data elsewhere, and store its path.")
