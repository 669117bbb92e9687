"""The list of what `remove` has erased, which later runs keep out."""

import msgspec

from salticid.core.removal import Removal
from salticid.core.text import timestamp
from salticid.store.repository import Repository, to_json


class Removals(Repository):
    """The table of removals."""

    def all(self) -> list[Removal]:
        rows = self._db.execute("SELECT removal FROM removals ORDER BY at")
        return [msgspec.json.decode(text, type=Removal) for (text,) in rows]

    def put(self, removal: Removal) -> None:
        """An earlier removal of the same thing adds what it knew."""
        query = "SELECT removal FROM removals WHERE identity = ?"
        for (text,) in self._db.execute(query, (removal.identity,)):
            earlier = msgspec.json.decode(text, type=Removal)
            removal.urls |= earlier.urls
            removal.shown_on |= earlier.shown_on
            removal.openings |= earlier.openings
        row = removal.identity, timestamp(), to_json(removal)
        self._db.execute("REPLACE INTO removals VALUES (?, ?, ?)", row)
