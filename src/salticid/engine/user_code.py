"""Catching an exception in a user's function, so that it fails one request and not the run."""

import re
import traceback
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from salticid.core.errors import UnreadableError, notify
from salticid.core.fetch import Failure
from salticid.core.text import counted, one_line

_PACKAGE = Path(__file__).parents[1]
_DETAIL_LENGTH = 300
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


class UserCodeError(Exception):
    """A user's function raised an exception."""

    def __init__(self, failure: Failure) -> None:
        self.failure = failure


@contextmanager
def user_code(function: str) -> Iterator[None]:
    """Turn any exception into a UserCodeError, whose traceback has only the user's frames."""
    try:
        yield
    except (UnreadableError, UserCodeError):
        raise  # the first is the page's fault, and is reported as in any crawl
    except Exception as error:
        report = traceback.TracebackException.from_exception(error)
        report.stack[:] = [frame for frame in report.stack if _is_users(frame.filename)]
        detail = one_line(f"{type(error).__name__}: {error}")[:_DETAIL_LENGTH]
        # A message may quote a page, which must not reach the terminal as control characters.
        trace = _CONTROL.sub("\ufffd", "".join(report.format()))
        lines = [f"{frame.filename}:{frame.lineno}" for frame in report.stack]
        place = " ".join([function, type(error).__name__, *lines])
        raise UserCodeError(Failure("code", f"error in {function}", detail, trace, place)) from None


class ErrorLog:
    """The exceptions of one run. Each traceback is shown once, however often it comes."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._first: dict[str, Failure] = {}

    def add(self, url: str, failure: Failure) -> None:
        self._counts[failure.place] += 1
        if self._first.setdefault(failure.place, failure) is failure:
            notify(f"An {failure.reason} failed the request for {url}:\n{failure.trace.rstrip()}")

    def notes(self) -> list[str]:
        notes = [
            f"{counted(count, 'request')} failed with an {self._first[place]}."
            for place, count in self._counts.most_common()
        ]
        return notes and [*notes, "After the fix, run again with retry_failed=True."]


def _is_users(filename: str) -> bool:
    path = Path(filename)
    return _PACKAGE not in path.parents and path.name != "contextlib.py"
