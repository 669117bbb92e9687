"""The crawler of `crawl --topic`: best first, learning from its pages, examples and marks."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from salticid.core.crawl import FIRST
from salticid.core.errors import UsageError, notify
from salticid.core.progress import StopReason
from salticid.core.settings import Settings
from salticid.core.url import url_key
from salticid.crawlers.site.crawler import SiteCrawler
from salticid.crawlers.topic.lost import notes_if_lost
from salticid.crawlers.topic.trainer import TopicTrainer, set_topic
from salticid.engine.request import Request
from salticid.store.folder import Store

_PENDING_EXAMPLES = "crawl.untaught"
_PAGES_BEFORE_WARNING = 50


@dataclass(eq=False)
class TopicCrawler(SiteCrawler):
    """Follows the links that are likeliest to lead to pages on the collection's topic."""

    is_focused = True

    words: str | None
    """With none, the collection's topic holds."""
    examples: dict[str, bool]
    """Whether each URL is relevant."""
    retopic: bool
    follow_topic: Callable[[Store], None]
    """Has the other kinds of crawl rate what they stored by the new topic."""

    def start(self) -> Iterator[Request]:
        yield from super().start()
        # Examples go before the seeds, so that the seeds' links are judged by them.
        for url, relevant in sorted(self.examples.items(), key=lambda item: not item[1]):
            yield Request(url, priority=FIRST, source="example" if relevant else "counterexample")

    def on_setup(self, store: Store, settings: Settings) -> None:
        is_by_example = self.words is None and store.topic is None
        if is_by_example and not any(self.examples.values()):
            raise UsageError("--counterexample cannot stand alone; add --topic or --example")
        set_topic(store, "" if is_by_example else self.words, self.retopic)
        self._trainer = TopicTrainer(store)
        self.scorer = self._trainer.scorer
        self._has_warned = False
        self.follow_topic(store)
        self._pending: dict[str, bool] = store.facts.get(_PENDING_EXAMPLES, {}) | self.examples

    def on_open(self) -> None:
        self._learn_examples()

    def on_page(self, request: Request, data: Any) -> None:
        super().on_page(request, data)
        if request.candidate.key in self._trainer.marked:  # a refresh may have changed the page
            self._trainer.invalidate_ratings()
        if request.source in ("example", "counterexample"):
            self._learn_examples()

    def on_commit(self) -> None:
        self.context.store.facts.put(_PENDING_EXAMPLES, self._pending)
        self._trainer.take_marks()
        if not self._has_warned and self.context.stats.pages >= _PAGES_BEFORE_WARNING:
            self._has_warned = True
            for note in notes_if_lost(self.context.store, self._trainer.scorer.languages):
                notify(note)

    def on_close(self, reason: StopReason) -> list[str]:
        self._learn_examples()
        if reason != "interrupted":
            self._trainer.rate_again()
        notes = super().on_close(reason)
        if self.context.stats.pages:
            notes += notes_if_lost(self.context.store, self._trainer.scorer.languages)
        for url in list(self._pending):
            if cause := self.context.why_not_fetched(url):
                notes.append(f"Could not learn from {url}: {cause}.")
                del self._pending[url]
        return notes

    def _starting_urls(self) -> list[str]:
        return self.seeds or [url for url, relevant in self.examples.items() if relevant]

    def _learn_examples(self) -> None:
        """An example becomes a mark once its page is in. A mark made by hand outranks it."""
        for url, relevant in list(self._pending.items()):
            entry = self.context.urls.destination(url_key(url))
            if entry and entry.state == "fetched":
                if entry.candidate.key not in self._trainer.marked:
                    self._trainer.marks.put(entry.candidate.url, relevant)
                del self._pending[url]
        self._trainer.take_marks()
