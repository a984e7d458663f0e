"""Who may record: a code that soon expires lets a device in, to one round, for the school day."""

import hashlib
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass

from elva.errors import InputError
from elva.store.gradebook import Gradebook

CODE_MINUTES = 10
PASS_HOURS = 8
MAX_DEVICES = 60
_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # none that is mistaken for another
_CODE_LENGTH = 8


@dataclass(frozen=True)
class Admission:
    """A code or a pass, with the round that it opens and the time that it ends."""

    secret: str
    round_id: int
    expires: float


class Passes:
    """Passes are kept in the gradebook, hashed, so that devices carry on after a restart."""

    def __init__(self, book: Gradebook, clock: Callable[[], float] = time.time) -> None:
        self._book, self.clock = book, clock
        self._code: Admission | None = None

    def new_code(self, round_id: int) -> Admission:
        """A code for `round_id`, which ends the one before it."""
        secret = "".join(secrets.choice(_LETTERS) for _ in range(_CODE_LENGTH))
        self._code = Admission(secret, round_id, self.clock() + CODE_MINUTES * 60)
        return self._code

    def code(self) -> Admission | None:
        """The code that lets devices in now."""
        code = self._code
        return code if code and code.expires > self.clock() else None

    def join(self, typed: str, old: str = "") -> str:
        """A pass for the device that gives the code `typed`, in the place of its `old` one."""
        code, given = self.code(), "".join(filter(str.isalnum, typed)).upper()
        if code is None or not secrets.compare_digest(given.encode(), code.secret.encode()):
            raise InputError("That code is wrong or has expired. Ask the teacher for a new one.")
        token = secrets.token_urlsafe(32)
        with self._book.transaction():
            others = [each for each in self.devices() if each.secret != _hashed(old)]
            if len(others) >= MAX_DEVICES:
                raise InputError(f"{MAX_DEVICES} devices have joined, which is the limit.")
            new = Admission(_hashed(token), code.round_id, self.clock() + PASS_HOURS * 3600)
            self._book.update_settings(classroom_devices=[*others, new])
        return token

    def find(self, token: str) -> Admission | None:
        """The pass `token`, if it still holds."""
        return next((each for each in self.devices() if each.secret == _hashed(token)), None)

    def devices(self) -> list[Admission]:
        """The passes that still hold."""
        stored = (Admission(**each) for each in self._book.settings().get("classroom_devices", []))
        return [each for each in stored if each.expires > self.clock()]

    def end_all(self) -> None:
        """End the code and every pass."""
        self._code = None
        self._book.update_settings(classroom_devices=[])


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
