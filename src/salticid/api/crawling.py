"""`Collection.crawl` and `Collection.mark`."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Unpack

from salticid.api.base import Base, StrPath, notify
from salticid.api.options import CrawlOptions, several
from salticid.core.errors import BusyError, SalticidError, UsageError
from salticid.core.progress import Progress
from salticid.core.seeds import read_seeds
from salticid.core.text import checked_topic
from salticid.core.url import typed_url, url_key
from salticid.store.folder import DATABASE, reading, writing
from salticid.store.marks import Marks
from salticid.store.urls import Urls


class Crawling(Base):
    def crawl(
        self,
        urls: str | Iterable[str] = (),
        topic: str | None = None,
        *,
        examples: str | Iterable[str] = (),
        counterexamples: str | Iterable[str] = (),
        seeds: StrPath | None = None,
        provider: str | None = None,
        retopic: bool = False,
        **options: Unpack[CrawlOptions],
    ) -> Progress:
        """Crawl toward a topic, or without one, the given sites breadth first.

        Calling it again resumes. On Ctrl-C it commits, then raises KeyboardInterrupt.
        """
        from salticid.api.running import run_mission
        from salticid.crawlers.site.crawler import NO_SEEDS, CrawlOrder, prepare
        from salticid.net.providers import choose_provider

        order = CrawlOrder(
            seeds=[*map(typed_url, several(urls)), *(read_seeds(Path(seeds)) if seeds else ())],
            topic=checked_topic(topic),
            examples={typed_url(url): True for url in several(examples)}
            | {typed_url(url): False for url in several(counterexamples)},
            retopic=retopic,
            provider=provider and choose_provider(provider),
        )
        if not (order.seeds or order.examples or topic or (self.path / DATABASE).exists()):
            raise UsageError(NO_SEEDS)
        return run_mission(
            self.path, lambda store, settings: prepare(store, order, settings, notify), options
        )

    def mark(self, url: str, relevant: bool = True) -> None:
        """Correct the topic model. A crawl that is running takes the mark up within seconds."""
        from salticid.crawlers.site.crawler import COMMAND, make_strategy
        from salticid.crawlers.topic.trainer import TopicTrainer

        if not isinstance(relevant, bool):
            raise UsageError(f"relevant must be True or False, not {relevant!r}")
        key = url_key(typed_url(url))
        with reading(self.path) as store:
            if store.topic is None:
                raise SalticidError(f"{self.path} has no topic; crawl with a --topic first")
            entry = Urls(store.db, COMMAND).destination(key)
            page = store.pages.by_key(entry.candidate.key if entry else key)
            if page is None:
                raise SalticidError(
                    f"{url} is not a stored page; to learn from it, pass it to `crawl` "
                    "as an --example or a --counterexample"
                )
            Marks(self.path, store.topic).put(page.url, relevant)
        with suppress(BusyError), writing(self.path) as store:
            tutor = TopicTrainer(store, make_strategy(store.topic, notify))
            tutor.resume(Urls(store.db, COMMAND))
            tutor.judge()
