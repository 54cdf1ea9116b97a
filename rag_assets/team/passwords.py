"""Passwords, of which only Argon2 hashes are kept."""

import unicodedata
from threading import Semaphore

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from rag_store.errors import UsageError

MIN_CHARACTERS, MAX_CHARACTERS = 10, 1000
_HASHER = PasswordHasher()
_AT_ONCE = Semaphore(2)  # each hash takes 64 MB


def hash_password(password: str) -> str:
    """Return the hash to store. Raise UsageError if the password is too short or too long."""
    if not MIN_CHARACTERS <= len(password) <= MAX_CHARACTERS:
        raise UsageError(f"A password has from {MIN_CHARACTERS} to {MAX_CHARACTERS:,} characters.")
    with _AT_ONCE:
        return _HASHER.hash(_as_bytes(password))


def is_right_password(password: str, password_hash: str | None) -> bool:
    """Return whether the password fits the hash. Without one it takes as long, so that time tells no account's name."""
    with _AT_ONCE:
        if password_hash is None:
            _HASHER.hash(_as_bytes(password))
            return False
        try:
            return _HASHER.verify(password_hash, _as_bytes(password))
        except (VerificationError, InvalidHashError):
            return False


def _as_bytes(password: str) -> bytes:
    return unicodedata.normalize("NFKC", password).encode(errors="replace")  # keyboards compose accents differently
