"""The reports that read the whole collection, kept until it changes."""

from collections.abc import Callable
from threading import Lock
from typing import Any

from salticid.api.browsing import Browser
from salticid.api.collection import Collection
from salticid.api.crawl_spec import ServerSettings

Report = dict[str, Any]


class SlowReports:
    def __init__(self, collection: Collection, house: ServerSettings) -> None:
        self._collection = collection
        self._blocklist = house.options.get("blocklist")
        self._kept: dict[str, tuple[object, Report]] = {}
        self._lock = Lock()

    def audit(self) -> Report:
        return self._made("audit", lambda: self._collection.audit(blocklist=self._blocklist))

    def graph(self) -> Report:
        return self._made("graph", self._collection.graph)

    def _made(self, name: str, make: Callable[[], Report]) -> Report:
        # One at a time, so that reloading a slow page does not begin the work again.
        with self._lock:
            edition = Browser(self._collection.path).edition()
            if name not in self._kept or self._kept[name][0] != edition:
                self._kept[name] = edition, make()
            return self._kept[name][1]
