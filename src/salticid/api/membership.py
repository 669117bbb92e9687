"""Accounts: registering, passwords and sessions."""

import hashlib
import secrets
import time
import unicodedata
from pathlib import Path
from threading import Semaphore

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from salticid.core.errors import UsageError
from salticid.store.accounts import DATABASE
from salticid.store.members import Member, members

SESSION_SECONDS = 30 * 86_400
SHORTEST_PASSWORD = 8
LONGEST_NAME = 60

_hasher = PasswordHasher()
# Each hash takes 64 MB, so a crowd must queue.
_hashing = Semaphore(2)


class Membership:
    """Asking makes no file: a folder stays untouched until somebody registers."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def register(self, name: str, password: str) -> Member:
        """The first account is the owner's."""
        name = plain_name(name)
        if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
            raise UsageError(f"a name has 1 to {LONGEST_NAME} visible characters")
        password_hash = _hash(_checked(password))
        with members(self._folder) as table:
            member = table.add(name, password_hash)
        if member is None:
            raise UsageError(f"the name {name!r} is taken; choose another, or sign in")
        return member

    def verify(self, name: str, password: str) -> Member | None:
        if not self._is_kept():
            return None
        name = plain_name(name)
        with members(self._folder) as table:
            member, password_hash = table.named(name), table.password_hash(name)
        if password_hash is None:
            _hash(password)  # an unknown name takes as long as a wrong password
            return None
        try:
            with _hashing:
                _hasher.verify(password_hash, _normalised(password))
        except VerificationError:
            return None
        return member

    def named(self, name: str) -> Member:
        if self._is_kept():
            with members(self._folder) as table:
                if member := table.named(plain_name(name)):
                    return member
        raise UsageError(f"{self._folder} has no account called {name!r}")

    def owner(self) -> Member | None:
        if not self._is_kept():
            return None
        with members(self._folder) as table:
            return table.owner()

    def set_password(self, member: Member, password: str) -> None:
        """It signs them out everywhere."""
        password_hash = _hash(_checked(password))
        with members(self._folder) as table:
            table.set_password_hash(member.id, password_hash)

    def remove(self, member: Member) -> None:
        if member.is_owner:
            raise UsageError("the owner's account cannot be deleted")
        with members(self._folder) as table:
            table.remove(member.id)

    def begin_session(self, member: Member) -> str:
        """Returns its token."""
        token = secrets.token_urlsafe(32)
        with members(self._folder) as table:
            table.begin_session(_digest(token), member.id, time.time(), SESSION_SECONDS)
        return token

    def in_session(self, token: str) -> Member | None:
        if not self._is_kept():
            return None
        with members(self._folder) as table:
            return table.in_session(_digest(token), time.time())

    def end_session(self, token: str) -> None:
        with members(self._folder) as table:
            table.end_session(_digest(token))

    def is_open(self) -> bool:
        """Whether the owner lets others register."""
        if not self._is_kept():
            return False
        with members(self._folder) as table:
            return table.setting("registration") == "open"

    def set_open(self, is_open: bool) -> None:
        with members(self._folder) as table:
            table.set_setting("registration", "open" if is_open else "closed")

    def _is_kept(self) -> bool:
        return (self._folder / DATABASE).exists()


def plain_name(name: str) -> str:
    return " ".join(_normalised(name).split())


def _normalised(text: str) -> str:
    """Keyboards differ in how they spell an accented letter."""
    return unicodedata.normalize("NFKC", text)


def _checked(password: str) -> str:
    if len(password) < SHORTEST_PASSWORD:
        raise UsageError(f"a password needs at least {SHORTEST_PASSWORD} characters")
    return password


def _hash(password: str) -> str:
    with _hashing:
        return _hasher.hash(_normalised(password))


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
