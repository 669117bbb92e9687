"""One line of `doctor`."""

from typing import Literal, TypedDict


class Check(TypedDict):
    """A warning limits what salticid can do, and a fault stops it. Both have a remedy."""

    name: str
    state: Literal["ok", "warning", "fault"]
    finding: str
    remedy: str | None


def ok(name: str, finding: str) -> Check:
    return Check(name=name, state="ok", finding=finding, remedy=None)


def warning(name: str, finding: str, remedy: str) -> Check:
    return Check(name=name, state="warning", finding=finding, remedy=remedy)


def fault(name: str, finding: str, remedy: str) -> Check:
    return Check(name=name, state="fault", finding=finding, remedy=remedy)


def explained(message: str) -> tuple[str, str]:
    """The cause and the remedy in one of our own error messages."""
    cause, _, remedy = message.partition("; ")
    return cause, remedy
