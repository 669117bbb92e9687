"""Rendering one page for `inspect`: a crawl of that page alone, in a collection that is dropped."""

from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

from salticid.core.crawl import FetchedPage
from salticid.core.fetch import Response
from salticid.core.settings import Settings
from salticid.engine import loop, seeds
from salticid.engine.crawler import Mission, Notify
from salticid.engine.discarding import Discarding
from salticid.engine.run import Run
from salticid.store.folder import Store, writing

_COMMAND = "inspect"


class _Look(Mission):
    def __init__(self, store: Store, settings: Settings, url: str) -> None:
        scope = seeds.open_scope(store, _COMMAND, settings.bounds, [url])
        super().__init__(Run(store, _COMMAND, Discarding("only inspected"), settings, scope))
        self._url = url
        self.response: Response | None = None

    def begin(self) -> None:
        seeds.queue_seeds(self.parts, [self._url], "seed")

    def after_page(self, visit: FetchedPage, response: int) -> None:
        self.response = self.parts.store.archive.read(response)


async def render_one(url: str, settings: Settings, stop: Event, notify: Notify) -> Response | None:
    """None, with a notice, if a crawl would get no page there."""
    with TemporaryDirectory() as folder, writing(Path(folder), create=True) as store:
        mission = _Look(store, settings, url)
        progress = await loop.run(mission, stop, lambda _: None)
        if mission.response is None and (cause := seeds.why_not_fetched(mission.parts, url)):
            notify(f"Shown as served, without its scripts: {cause}.")
        elif mission.response:
            for note in progress.notes:
                notify(note)
        return mission.response
