"""Keeping a topic's strategy and its collection in step: lessons, marks and verdicts."""

from salticid.core.crawl import Rating
from salticid.core.errors import UsageError
from salticid.engine.scorer import Scorer
from salticid.store.folder import Store
from salticid.store.marks import Marks
from salticid.store.urls import Urls

_RECALLED = 2_000
_BATCH = 256
_JUDGED_THROUGH = "topic.judged_through"
_MARKS_APPLIED = "topic.marks_applied"
_QUEUE_IS_STALE = "topic.queue_is_stale"


def settle_topic(store: Store, words: str | None, retopic: bool) -> None:
    """Make `words` the collection's topic. None keeps the one that it has."""
    old = store.topic
    if words is None or (old is not None and old.casefold() == words.casefold()):
        return
    if old is not None and store.pages.count() and not retopic:
        held = f"the topic {old!r}" if old else "a topic known by its examples"
        raise UsageError(
            f"{store.folder} holds {held}; add --retopic to rescore it for {words!r}, "
            "or name another collection with -c"
        )
    store.facts.put("topic", words)
    store.facts.put(_JUDGED_THROUGH, 0)
    store.facts.put(_QUEUE_IS_STALE, True)


class TopicTrainer:
    def __init__(self, store: Store, strategy: Scorer) -> None:
        self._store = store
        self._strategy = strategy
        self.marks = Marks(store.folder, store.topic or "")
        self.marked: dict[int, bool] = {}
        self._last_mark = 0

    def resume(self, urls: Urls) -> None:
        """Relearn from the stored pages, and rescore all if the topic has changed."""
        facts, pages = self._store.facts, self._store.pages
        last = pages.last_id()
        self._strategy.recall(pages.stored_between(last - _RECALLED, last))
        self.take_marks()
        if facts.get(_QUEUE_IS_STALE):
            self.judge()
            for batch in urls.ranked_batches():
                self._strategy.appraise(batch)
                urls.put(batch)
            facts.put(_QUEUE_IS_STALE, False)

    def doubt_all(self) -> None:
        """Have every page judged again at the end of the run."""
        self._store.facts.put(_JUDGED_THROUGH, 0)

    def take_marks(self) -> None:
        """Learn from the marks made since the last call, by this process or another."""
        facts, pages = self._store.facts, self._store.pages
        for mark in self.marks.since(self._last_mark):
            self._last_mark = mark.number
            self.marked[mark.key] = mark.relevant
            if page := pages.stored(mark.key):
                self._strategy.teach(page, mark.relevant)
                pages.revise([(mark.key, Rating(float(mark.relevant)))])
        if self._last_mark > facts.get(_MARKS_APPLIED, 0):
            facts.put(_MARKS_APPLIED, self._last_mark)
            self.doubt_all()

    def judge(self) -> None:
        """Judge by all that is known now the pages that were judged knowing less."""
        facts, pages = self._store.facts, self._store.pages
        last = pages.last_id()
        for after in range(facts.get(_JUDGED_THROUGH, 0), last, _BATCH):
            batch = list(pages.stored_between(after, after + _BATCH))
            verdicts = self._strategy.judge(batch)
            for page, verdict in zip(batch, verdicts, strict=True):
                if page.key in self.marked:
                    verdict.relevance = float(self.marked[page.key])
            pages.revise(zip([page.key for page in batch], verdicts, strict=True))
        facts.put(_JUDGED_THROUGH, last)
