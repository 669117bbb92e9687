"""Raising the limit on open files, for the many connections of a broad crawl."""

import sys
from contextlib import suppress

# macOS starts a process with 256 open files and refuses more than this; Linux starts with 1,024.
_OPEN_FILES = 10_240


def allow_many_connections() -> None:
    if sys.platform == "win32":
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
