"""Masks a line of a try's log, which is a JSON object."""

from typing import Any

import msgspec

from verdag.masking.secrets import NONE_KNOWN, Secrets

_STAMP = ("timestamp", "level")  # readers need them whole, even if a password is `error`
_decode = msgspec.json.Decoder(dict[str, Any]).decode


def masked_record(line: bytes, secrets: Secrets = NONE_KNOWN) -> bytes:
    """Logs are masked as they are written. Readers call this too, for those that an earlier release wrote."""
    text = line.decode(errors="replace")
    if not secrets.may_be_in(text):
        return line
    try:
        fields = _decode(text)
        shown = {key: value if key in _STAMP else secrets.hide(value, key) for key, value in fields.items()}
        return line if shown == fields else msgspec.json.encode(shown)
    except (msgspec.DecodeError, RecursionError):  # such as the last line of a process that was killed
        return secrets.hide(text).encode()
