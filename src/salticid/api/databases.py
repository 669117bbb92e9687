"""`Collection.forms`, and reading what it found."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from salticid.api.base import Base, StrPath, notify
from salticid.api.options import CrawlOptions, several
from salticid.core.errors import SalticidError, UsageError
from salticid.core.progress import Progress
from salticid.core.seeds import read_seeds
from salticid.core.text import checked_topic
from salticid.core.url import typed_url
from salticid.crawlers.databases.export import form_record, result_record
from salticid.crawlers.databases.store import Forms
from salticid.store.folder import DATABASE, reading
from salticid.store.records import Records


class Databases(Base):
    def forms(
        self,
        urls: str | Iterable[str] = (),
        topic: str | None = None,
        *,
        harvest: bool = False,
        allow_post: bool = False,
        provider: str | None = None,
        seeds: StrPath | None = None,
        retopic: bool = False,
        **options: Unpack[CrawlOptions],
    ) -> Progress:
        """Find the topic's searchable databases, and with `harvest`, query them for records.

        Calling it again resumes. On Ctrl-C it commits, then raises KeyboardInterrupt.
        """
        from salticid.api.running import run_mission
        from salticid.crawlers.databases.crawler import NO_SEEDS, FormsOrder, prepare
        from salticid.net.providers import choose_provider

        if allow_post and not harvest:
            raise UsageError("--allow-post is for a harvest; add --harvest")
        order = FormsOrder(
            seeds=[*map(typed_url, several(urls)), *(read_seeds(Path(seeds)) if seeds else ())],
            topic=checked_topic(topic),
            retopic=retopic,
            provider=None if provider is None else choose_provider(provider),
            harvest=harvest,
            allow_post=allow_post,
        )
        if not (order.seeds or order.topic or (self.path / DATABASE).exists()):
            raise UsageError(NO_SEEDS)
        if report := options.get("on_progress"):
            options["on_progress"] = lambda progress: report(_without_page_scores(progress))
        progress = run_mission(
            self.path, lambda store, settings: prepare(store, order, settings, notify), options
        )
        return _without_page_scores(progress)

    def databases(self, limit: int | None = None, offset: int = 0) -> list[dict[str, Any]]:
        """The forms that open a database, best first, each as `export forms` gives it."""
        with reading(self.path) as store:
            return list(map(form_record, Forms(store.db).databases(*_window(limit, offset))))

    def database_records(
        self, form_id: int, limit: int | None = None, offset: int = 0
    ) -> list[dict[str, Any]]:
        """One database's records, each as `export records` gives it."""
        with reading(self.path) as store:
            form = Forms(store.db).get(form_id)
            if form is None:
                raise SalticidError(f"{self.path} has no form {form_id}; see `export forms`")
            rows = Records(store.db).of_form(form_id, *_window(limit, offset))
            return [result_record(form, row) for row in rows]


def _window(limit: int | None, offset: int) -> tuple[int, int]:
    if min(limit or 0, offset) < 0:
        raise UsageError("limit and offset must be 0 or more")
    return -1 if limit is None else limit, offset


def _without_page_scores(progress: Progress) -> Progress:
    """This command is after databases, and relevant pages say nothing of how it is doing."""
    return replace(progress, relevant=None, best=())
