"""Running a mission on a collection."""

from collections.abc import Callable
from pathlib import Path
from threading import Event

from salticid.api.options import CrawlOptions, settings_from
from salticid.engine import loop
from salticid.engine.mission import Mission
from salticid.engine.thread import run_on_thread
from salticid.model.blas import one_thread
from salticid.model.progress import Progress
from salticid.model.settings import Settings
from salticid.store.folder import Store, writing
from salticid.worker.garbage import seldom_collected


def run_mission(
    path: Path, prepare: Callable[[Store, Settings], Mission], options: CrawlOptions
) -> Progress:
    settings = settings_from(options)
    report = options.get("on_progress") or (lambda _: None)
    stop = options.get("stop") or Event()

    async def work() -> Progress:
        with one_thread(), seldom_collected(), writing(path, create=True) as store:
            return await loop.run(prepare(store, settings), stop, report)

    return run_on_thread(work, stop)
