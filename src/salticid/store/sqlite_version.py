"""Whether the SQLite that Python was built with can hold a collection."""

import sqlite3
from contextlib import closing

from salticid.core.errors import SalticidError

_OLDEST = (3, 35)  # for RETURNING
_WITH_JSON = (3, 38)  # before it, the JSON functions were optional
REMEDY = "use a Python with a newer one, such as python.org's, conda's or uv's"


def sqlite_problem() -> str | None:
    opening = f"this Python has SQLite {sqlite3.sqlite_version}"
    if sqlite3.sqlite_version_info < _OLDEST:
        return f"{opening}, and salticid needs 3.35 or later"
    if sqlite3.sqlite_version_info < _WITH_JSON:
        with closing(sqlite3.connect(":memory:")) as db:
            if ("ENABLE_JSON1",) not in db.execute("PRAGMA compile_options").fetchall():
                return f"{opening}, built without the JSON functions that salticid needs"
    return None


def require_sqlite() -> None:
    if problem := sqlite_problem():
        raise SalticidError(f"{problem}; {REMEDY}")
