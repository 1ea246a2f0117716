"""The one secret that is kept outside the database, and the keys that come from it."""

import base64
import contextlib
import os
import secrets
import tempfile
from functools import cached_property
from pathlib import Path

from cryptography.fernet import Fernet, InvalidToken
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from verdag.core.model.errors import InvalidInput, VerdagError
from verdag.settings import Settings

SHORTEST_SECRET = 16


class WrongKey(VerdagError):
    """What is stored was encrypted under another secret."""


def derive(settings: Settings, purpose: str) -> bytes:
    """32 bytes for one purpose, from which neither the secret nor another purpose's key can be learned."""
    return HKDF(SHA256(), length=32, salt=None, info=f"verdag 1 {purpose}".encode()).derive(_secret(settings))


class Cipher:
    """Encrypts Variables and Connections. The secret is read, or made, when it is first needed."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    @cached_property
    def _fernet(self) -> Fernet:
        return Fernet(base64.urlsafe_b64encode(derive(self._settings, "stored secrets")))

    def encrypt(self, text: str | None) -> str | None:
        return None if text is None else self._fernet.encrypt(text.encode()).decode()

    def decrypt(self, token: str | None, what: str) -> str | None:
        try:
            return None if token is None else self._fernet.decrypt(token).decode()
        except InvalidToken:
            raise WrongKey(
                f"{what} was encrypted with another key than the one in {_source(self._settings)}.",
                "Restore that key, or if it is lost, delete the Variables and Connections and set them again.",
            ) from None


def _file(settings: Settings) -> Path:
    return settings.home / "secret.key"


def _source(settings: Settings) -> str:
    return "VERDAG_SECRET_KEY" if settings.secret_key else str(_file(settings))


def _secret(settings: Settings) -> bytes:
    try:
        secret = os.fsencode(settings.secret_key) if settings.secret_key else _read_or_create(_file(settings))
    except OSError as error:
        remedy = "Check its permissions, or set VERDAG_SECRET_KEY."
        raise InvalidInput(f"Cannot use the key file {_file(settings)}: {error.strerror}.", remedy) from None
    secret = secret.removeprefix(b"\xef\xbb\xbf").strip()
    if len(secret) < SHORTEST_SECRET:
        remedy = "Make one with `openssl rand -base64 32`."
        raise InvalidInput(f"The key in {_source(settings)} is shorter than {SHORTEST_SECRET} characters.", remedy)
    return secret


def _read_or_create(path: Path) -> bytes:
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Only its owner can read a temporary file, and of several links that race, the first stands, whole.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            print(secrets.token_urlsafe(32), file=draft, flush=True)
            os.fsync(draft.fileno())
            with contextlib.suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_bytes()
