"""`Collection.add`, `Collection.remove` and `Collection.compact`."""

import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from salticid.api.options import Base, StrPath, TextOptions, keep_from, paths_of, refuse_others
from salticid.core.errors import UsageError
from salticid.core.progress import Progress
from salticid.core.removal import Erased
from salticid.core.settings import Budget
from salticid.core.text import counted
from salticid.crawlers import registry
from salticid.engine.stats import RunStats
from salticid.store.folder import DATABASE, check, reading, storage_errors, writing


class Keeping(Base):
    """The part of `Collection` that imports, merges, erases and compacts."""

    def add(
        self,
        paths: StrPath | Iterable[StrPath],
        *,
        on_progress: Callable[[Progress], None] | None = None,
        **options: Unpack[TextOptions],
    ) -> Progress:
        """Import other collections, WARC and WACZ files, and files or folders of documents.

        What is stored already is left as it is, so calling it again resumes. The result's `notes`
        name what could not be read.
        """
        from salticid.importing.files import find_files
        from salticid.importing.importer import Importer
        from salticid.importing.rereading import apply_keep
        from salticid.search.indexer import index_words

        refuse_others(options, TextOptions.__optional_keys__)
        keep = keep_from(options)
        started, named = time.monotonic(), paths_of(paths)
        with storage_errors(self.path):
            others = [path for path in named if (path / DATABASE).is_file()]
            loose = [path for path in named if path not in others]
            files = find_files(loose) if loose or not others else []
        merged, notes = self._merge(others)
        progress = replace(RunStats(Budget(), has_topic=False).snapshot(0), stop_reason="finished")
        with writing(self.path, create_with=registry.TABLES) as store:
            apply_keep(store, keep)
            if files:
                progress = Importer(store, on_progress or (lambda _: None)).run(files)
            store.commit()
            index_words(self.path)
        return replace(
            progress,
            pages=progress.pages + merged.pop("page", 0),
            found=dict(+merged),
            seconds=time.monotonic() - started,
            notes=(*notes, *progress.notes),
        )

    def _merge(self, others: list[Path]) -> tuple[Counter[str], list[str]]:
        from salticid.upkeep.merging import Merge

        for other in others:
            if self.path.exists() and other.samefile(self.path):
                raise UsageError(f"{other} is this collection; name another one to merge into it")
            with storage_errors(other):
                check(other, must_exist=True)
        taken: Counter[str] = Counter()
        notes = []
        for other in others:
            with (
                reading(other, may_migrate=False) as source,
                writing(self.path, registry.TABLES) as store,
            ):
                merge = Merge(store, source)
                merge.run()
            taken.update(merge.taken)
            counts = ", ".join(counted(n, noun) for noun, n in merge.taken.items() if n)
            notes += [f"Merged {other}: {counts or 'nothing was new'}.", *merge.notes]
        return taken, notes

    def remove(
        self,
        *,
        site: str | None = None,
        url: str | None = None,
        author: str | None = None,
        dry_run: bool = False,
    ) -> Erased:
        """Erase a site, the URLs like a glob, or an author, and keep that out of later runs.

        With several, only what fits them all goes. `dry_run` counts it and erases nothing.
        Raises SalticidError if nothing matches.
        """
        from salticid.upkeep import removing

        removal = removing.removal_of(site, url, author)
        if dry_run:
            with reading(self.path) as store:
                erased = removing.count_erased(store, removal, author)
                removing.check_can_remove(store, removal, erased)
                return erased
        self.close()  # Windows cannot delete the files of an index that is loaded
        with writing(self.path) as store:
            return removing.remove(store, removal, author)

    def compact(self) -> int:
        """Give back the disk space that nothing needs, and return how many bytes that was."""
        from salticid.upkeep.compacting import compact

        with reading(self.path, may_migrate=False) as store:
            before = sum(store.disk_use().values())
        with writing(self.path) as store:
            compact(store)
        with reading(self.path) as store:
            return max(0, before - sum(store.disk_use().values()))
