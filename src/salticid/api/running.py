"""Running a mission on a collection."""

from collections.abc import Callable
from pathlib import Path
from threading import Event

from salticid.api.options import CrawlOptions, settings_from
from salticid.core.blas import one_thread
from salticid.core.progress import Progress
from salticid.core.settings import Settings
from salticid.engine import loop
from salticid.engine.crawler import Mission
from salticid.engine.thread import run_on_thread
from salticid.engine.workers.runtime import seldom_collected
from salticid.store.folder import Store, writing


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
