"""Collecting the notices of one request, which would otherwise reach only the server's terminal."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from threading import get_ident


@contextmanager
def collected_notices() -> Iterator[list[str]]:
    """What this thread passes to `notify` meanwhile."""
    notices: list[str] = []
    thread, logger = get_ident(), logging.getLogger("salticid")

    def collect(record: logging.LogRecord) -> bool:
        if record.thread == thread:
            notices.append(record.getMessage())
        return record.thread != thread

    logger.addFilter(collect)
    try:
        yield notices
    finally:
        logger.removeFilter(collect)
