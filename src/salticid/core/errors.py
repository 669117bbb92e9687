"""What the user is told: errors, each one line with its cause and remedy, and notices."""

import logging
import re

# A whole command in backquotes stays as it is.
_FLAG = re.compile(r"`salticid [^`]*`|(?<![^\s(])(--[a-z][a-z-]*|-[co]\b)( (?='))?")
# The flags whose keyword is not simply their name.
_KEYWORDS = {
    "-c": "Collection(path)",
    "-o": "output",
    "--board": "boards",
    "--list-boards": "list_boards(url=URL)",
    "--cookies": "cookies=FILE",
    "--example": "examples",
    "--counterexample": "counterexamples",
    "--header": "headers",
    "--name": "names",
    "--sample": "samples",
    "--no-profession": "personal=False",
}
_SWITCH = re.compile(
    r"--(?:allow-post|allow-private|attachments|exact|full|harvest|live|outside|pseudonymize"
    r"|rebuild|refresh|reset-scope|retopic|retry-failed|same-site|yes)"
)

# Without a handler, Python prints warnings to standard error, so a notice is never lost.
notify = logging.getLogger("salticid").warning


class SalticidError(Exception):
    """The job could not be done."""

    def __init__(self, message: object = "", *details: object) -> None:
        self.with_flags = str(message)
        """The message for the command line. `str(error)` names Python's keywords instead."""
        super().__init__(_FLAG.sub(_keyword, self.with_flags), *details)


class UsageError(SalticidError, ValueError):
    """An argument is wrong."""


class UnreadableError(SalticidError):
    """A response cannot be read as a page. A crawl records the reason and goes on."""


class BusyError(SalticidError):
    """Another process is writing to the collection."""


def _keyword(match: re.Match[str]) -> str:
    flag, before_value = match.groups()
    if flag is None:
        return match[0]
    name = _KEYWORDS.get(flag) or flag.removeprefix("--").replace("-", "_")
    if before_value:
        return f"{name}="
    return f"{name}=True" if _SWITCH.fullmatch(flag) else name
