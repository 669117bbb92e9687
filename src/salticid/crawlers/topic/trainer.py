"""Keeping the topic's scorer and the collection in step: training records, marks and ratings."""

from salticid.core.crawl import RELEVANT, Rating
from salticid.core.errors import UsageError
from salticid.crawlers.site.crawler import COMMAND
from salticid.store.folder import Store
from salticid.store.marks import Marks
from salticid.store.repository import numbers
from salticid.store.urls import Urls

_RECALLED = 2_000
_BATCH = 256
_JUDGED_THROUGH = "topic.judged_through"
_MARKS_APPLIED = "topic.marks_applied"
_QUEUE_IS_STALE = "topic.queue_is_stale"


def set_topic(store: Store, words: str | None, retopic: bool) -> None:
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
    invalidate_all(store)


def invalidate_all(store: Store) -> None:
    """Have the next trainer rate every page and every queued link again."""
    store.facts.put(_JUDGED_THROUGH, 0)
    store.facts.put(_QUEUE_IS_STALE, True)


def adopt_topic(store: Store, words: str | None, retopic: bool) -> None:
    """`set_topic` for another kind of crawl: the stored pages are rated by a new topic at once."""
    before = store.topic
    set_topic(store, words, retopic)
    if store.topic != before and store.pages.count():
        TopicTrainer(store)


def apply_marks(store: Store) -> set[int]:
    """Take up the marks that no crawl has. Returns the keys of the pages that changed sides."""
    if store.topic is None:
        return set()
    if not Marks(store.folder, store.topic).since(store.facts.get(_MARKS_APPLIED, 0)):
        return set()
    query = f"SELECT key FROM pages WHERE relevance >= {RELEVANT}"
    before = set(numbers(store.db, query))
    TopicTrainer(store).rate_again()
    return before ^ set(numbers(store.db, query))


class TopicTrainer:
    """Makes the scorer of the collection's topic, and trains it on what is stored."""

    def __init__(self, store: Store) -> None:
        from salticid.crawlers.topic.scorer import TopicScorer
        from salticid.ml.encoder import Encoders
        from salticid.ml.words import guess_language

        self._store = store
        words = store.topic or ""
        self.scorer = TopicScorer(
            words, Encoders(), None if words.isascii() else guess_language(words)
        )
        self.marks = Marks(store.folder, words)
        self.marked: dict[int, bool] = {}
        self._last_mark = 0
        self._resume(Urls(store.db, COMMAND))

    def _resume(self, urls: Urls) -> None:
        """Relearn from the stored pages, and rescore all if the topic has changed."""
        facts, pages = self._store.facts, self._store.pages
        last = pages.last_id()
        self.scorer.recall(pages.stored_between(last - _RECALLED, last))
        self.take_marks()
        if facts.get(_QUEUE_IS_STALE):
            self.rate_again()
            for batch in urls.ranked_batches():
                self.scorer.score_all(batch)
                urls.put(batch)
            facts.put(_QUEUE_IS_STALE, False)

    def invalidate_ratings(self) -> None:
        """Have every page rated again at the end of the run."""
        self._store.facts.put(_JUDGED_THROUGH, 0)

    def take_marks(self) -> None:
        """Learn from the marks made since the last call, by this process or another."""
        facts, pages = self._store.facts, self._store.pages
        for mark in self.marks.since(self._last_mark):
            self._last_mark = mark.number
            if mark.relevant is None:
                self.marked.pop(mark.key, None)
                continue
            self.marked[mark.key] = mark.relevant
            if page := pages.stored(mark.key):
                self.scorer.teach(page, mark.relevant)
                pages.revise([(mark.key, Rating(float(mark.relevant)))])
        if self._last_mark > facts.get(_MARKS_APPLIED, 0):
            facts.put(_MARKS_APPLIED, self._last_mark)
            self.invalidate_ratings()

    def rate_again(self) -> None:
        """Rate again the pages stored since the last call, by all that is known now."""
        facts, pages = self._store.facts, self._store.pages
        last = pages.last_id()
        for after in range(facts.get(_JUDGED_THROUGH, 0), last, _BATCH):
            batch = list(pages.stored_between(after, after + _BATCH))
            ratings = self.scorer.judge(batch)
            for page, rating in zip(batch, ratings, strict=True):
                if page.key in self.marked:
                    rating.relevance = float(self.marked[page.key])
            pages.revise(zip([page.key for page in batch], ratings, strict=True))
        facts.put(_JUDGED_THROUGH, last)


def restore_topic(store: Store, words: str | None) -> None:
    """Go back to the topic, or the lack of one, that a failed run has replaced."""
    if words is not None:
        adopt_topic(store, words, retopic=True)
    elif store.topic is not None:
        store.facts.delete("topic")
        store.db.execute("UPDATE pages SET relevance = NULL")
