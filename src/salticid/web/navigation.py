"""The menus. A page is listed by adding an entry here."""

from typing import NamedTuple


class Entry(NamedTuple):
    label: str
    path: str
    tabs: tuple["Entry", ...] = ()
    also: tuple[str, ...] = ()
    """Other paths that belong to it."""

    def holds(self, path: str) -> bool:
        is_under = any(path == own or path.startswith(f"{own}/") for own in (self.path, *self.also))
        return is_under or any(tab.holds(path) for tab in self.tabs)


MENU = (
    Entry("Search", "/", also=("/search",)),
    Entry(
        "Browse",
        "/pages",
        (
            Entry("Pages", "/pages"),
            Entry("Forums", "/forums", also=("/threads",)),
            Entry("Databases", "/databases"),
            Entry("Export", "/export"),
        ),
    ),
    Entry("Crawl", "/crawl"),
    Entry(
        "Reports",
        "/audit",
        (
            Entry("Audit", "/audit"),
            Entry("Graph", "/graph"),
            Entry("Changes", "/changes"),
            Entry("Patterns", "/grep"),
            Entry("Questions", "/questions"),
            Entry("Watch", "/watch"),
        ),
    ),
    Entry("History", "/history"),
)
