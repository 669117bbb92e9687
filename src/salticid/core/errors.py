"""Errors that a user can act on. Each message is one line: the cause, then the remedy."""


class SalticidError(Exception):
    """The job could not be done."""


class UsageError(SalticidError, ValueError):
    """An argument is wrong."""


class UnreadableError(SalticidError):
    """A response cannot be read as a page. A crawl records the reason and goes on."""


class BusyError(SalticidError):
    """Another process is writing to the collection."""
