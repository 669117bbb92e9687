"""A search that crawls for its query."""

from collections.abc import Callable
from pathlib import Path

from salticid.api.desk import desk_at
from salticid.api.options import CrawlOptions
from salticid.search.engine import present
from salticid.search.query import Request
from salticid.search.results import Results


def search_live(
    folder: Path, request: Request, on_update: Callable[[Results], None], options: CrawlOptions
) -> Results:
    desk = desk_at(folder.absolute())
    results = desk.consult(lambda each: present(request, desk.engine.answer(request, each), each))
    on_update(results)
    return results
