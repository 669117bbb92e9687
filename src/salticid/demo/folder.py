"""The demo's collection, which each demo makes anew."""

import shutil
from pathlib import Path

from salticid.core.errors import UsageError
from salticid.crawlers import registry
from salticid.store.folder import DATABASE, writing

_MARK = "made_by_demo_through_run"


def clear(folder: Path) -> None:
    """Remove an earlier demo's collection. One that anyone else has crawled into is refused."""
    if (folder / DATABASE).exists():
        with writing(folder) as store:
            run = store.runs.last()
            if run and run.id > store.facts.get(_MARK, 0):
                raise UsageError(f"{folder} holds a collection; name a new folder with -c")
        shutil.rmtree(folder)


def claim(folder: Path, runs: int) -> None:
    """Create the collection, and record that its first `runs` runs are the demo's own."""
    with writing(folder, create_with=registry.TABLES) as store:
        store.facts.put(_MARK, runs)
