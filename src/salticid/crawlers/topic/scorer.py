"""The scorer of a best-first crawl toward a topic.

`Topic` rates a page by its own text. At each rerank, `PageClassifier` corrects those ratings from
the latest pages in `PageHistory`, and `LinkScorer` is fitted to the result to score the queue.
"""

import time
from collections import Counter, deque
from collections.abc import Container, Iterable, Sequence
from copy import copy
from itertools import compress, islice

import numpy as np

from salticid.core.crawl import Candidate, FetchedPage, Rating, StoredPage
from salticid.crawlers.topic.link_scorer import (
    LinkScorer,
    add_occurrences,
    load_evidence,
    refine_names,
    save_evidence,
)
from salticid.crawlers.topic.page_classifier import PageClassifier
from salticid.crawlers.topic.records import KEY_BITS, Keys, PageHistory, Records, TrainingRecord
from salticid.crawlers.topic.topic import Readable, Topic, page_vectors
from salticid.crawlers.topic.wording import TopicWords
from salticid.engine.crawler import Scorer
from salticid.ml.encoder import Encoders
from salticid.ml.url_features import GROUP_SLOTS, URL_GROUPS
from salticid.ml.vectors import Floats
from salticid.ml.words import language_or_script

_MOST_TARGETS = 400
_TELLS_LANGUAGE = 200
_KEPT_RELEVANT = 300
_LABELLED_SOURCES = ("example", "counterexample")
# The sentence model is slow, and matters most while the crawl knows little.
_REFINED_PAGES = 300
_REFINED_NAMES = 1200
_NAMES_A_RERANK = 16
_TOP_OF_QUEUE = 60
_LONGEST_INTERVAL = 250
# Past so many requests, pages that are plainly irrelevant get less attention.
_EARLY = 500
_IRRELEVANT = 0.1

_PRIOR_REQUESTS = 3
_LOCAL_GROUPS = [URL_GROUPS.index(name) for name in ("host", "parent_folder", "folder")]
_LOW_YIELD = 0.02
_LEAST_PATIENCE = 200
_MOST_PATIENCE = 1000


class TopicScorer(Scorer):
    """Fetches first the link that is likeliest to be, or to lead to, a page on the topic."""

    selective = True

    def __init__(self, words: str, encoders: Encoders, language: str | None = None) -> None:
        """`language` is that of the pages that are expected."""
        self._encoders = encoders
        self._topic = Topic(words, encoders.of, language)
        self.languages: Counter[str | None] = Counter()
        """How many of the pages that were read are in each."""
        self._history = PageHistory()
        self._failures = _FailureRates()
        self._stop_rule = StopRule()
        self._page_budget = ModelBudget(_REFINED_PAGES, per_idle_second=2)
        self._name_budget = ModelBudget(_REFINED_NAMES, per_idle_second=8)
        self._requests = 0
        self._requests_at_rerank = 0
        self._has_new_labels = False
        self._judge: PageClassifier | None = None
        self._fit()

    def rate(self, fetched: FetchedPage) -> Rating:
        candidate, content = fetched.candidate, fetched.content
        wording = self._wording_for(content)
        page = self._read(content, wording)
        page["link"] = load_evidence(self._topic, [candidate])
        page["main_links"] = sum(link.in_main for link in content.links[:_MOST_TARGETS])
        record = TrainingRecord(page, _targets(fetched))
        self._count_request(candidate, page["link"], missed=fetched.duplicate)

        if candidate.source in _LABELLED_SOURCES and candidate.key not in self._history.labels:
            # Without words there is no topic to score this page's links by, until it is labelled.
            self._learn_label(candidate.key, record, candidate.source == "example")
        relevance = self._topic.relevance(page)
        relevance[0] = self._history.labels.get(candidate.key, relevance[0])
        if not fetched.duplicate:
            nodes = self._history.add(candidate.key, record)
            similarity = self._topic.similarity(page, page_vectors(page))
            self._link_scorer.parents.add(nodes, relevance, similarity)
            if diffusion := self._link_scorer.diffusion:
                (node,) = self._history.nodes([candidate.key])
                diffusion.add(node, nodes, page, similarity.text_similarity)
        self._score_links(fetched, float(relevance[0]), wording)
        return Rating(float(relevance[0]), record.pack())

    def score_all(self, candidates: Sequence[Candidate]) -> None:
        if self._has_new_labels:
            self._refit()
        self._score(candidates, load_evidence(self._topic, candidates))

    def rerank(self, shortlist: Sequence[Candidate]) -> None:
        self._refit()
        self._requests_at_rerank, self._has_new_labels = self._requests, False
        links = load_evidence(self._topic, shortlist)
        scores = self._score(shortlist, links)
        top = np.argsort(-scores)[:_TOP_OF_QUEUE]
        rows = top[links["refined"][top] == 0][:_NAMES_A_RERANK]
        rows = rows[: self._name_budget.take(len(rows))]
        if len(rows):
            chosen, links = [shortlist[row] for row in rows], links[rows]
            refine_names(self._topic, links, chosen)
            self._score(chosen, links)

    def rerank_due(self) -> bool:
        # Every other page at first, when each one teaches much; a rerank costs as much as ten.
        interval = min(2 + self._requests // 60 + (self._requests // 130) ** 2, _LONGEST_INTERVAL)
        return self._has_new_labels or self._requests - self._requests_at_rerank >= interval

    def miss(self, candidate: Candidate) -> None:
        self._count_request(candidate, load_evidence(self._topic, [candidate]), missed=True)

    def max_concurrency(self) -> int:
        return 2 + self._requests // 50

    def is_exhausted(self) -> bool:
        return self._run_out

    def recall(self, pages: Iterable[StoredPage]) -> None:
        """Learn again from stored pages, when a crawl is resumed."""
        for page in pages:
            self._wording_for(page)
            self._history.add(page.key, self._record_of(page))
            self._requests += 1
        self._requests_at_rerank = self._requests
        self._page_budget.take(self._requests)
        self._name_budget.take(self._requests * _REFINED_NAMES // _REFINED_PAGES)
        self._fit()

    def teach(self, page: StoredPage, relevant: bool) -> None:
        """Learn from the user's label for a page."""
        record = self._history.records.get(page.key) or self._record_of(page)
        self._learn_label(page.key, record, relevant)

    def judge(self, pages: Sequence[StoredPage]) -> list[Rating]:
        """Rate stored pages by all that is known now."""
        if not pages:
            return []
        self._refit()
        records = [self._record_of(page) for page in pages]
        self._judge = self._judge or PageClassifier(copy(self._topic), self._history, True)
        probabilities = self._judge.relevance([page.key for page in pages], records).tolist()
        return [Rating(p, record.pack()) for p, record in zip(probabilities, records, strict=True)]

    def _wording_for(self, page: Readable) -> TopicWords:
        """Count the page's language. The topic's vector follows that of most pages."""
        language = language_or_script(page.language, page.text)
        if language or len(page.text) > _TELLS_LANGUAGE:
            self.languages[language] += 1
            self._encoders.count(language)
        for usual, _ in self.languages.most_common(1):
            if (wording := self._topic.wording_for(usual)) is not self._topic.wording:
                self._topic.wording = wording
                self._apply_labels()
        return self._topic.wording_for(language) if language else self._topic.wording

    def _read(self, page: Readable, wording: TopicWords) -> Records:
        refine = wording.encoder.has_model and self._page_budget.take(1) > 0
        return self._topic.read(page, wording, refine, skim=self._requests >= _EARLY)

    def _record_of(self, stored: StoredPage) -> TrainingRecord:
        """A page's record, rebuilt if it is missing or for another topic. Its links are kept."""
        old = TrainingRecord.unpack(stored.training_record)
        if old and old.page["topic"][0] == self._topic.stamp:
            return old
        if remembered := self._history.records.get(stored.key):
            return remembered
        page = self._read(
            stored, self._topic.wording_for(language_or_script(stored.language, stored.text))
        )
        if old:
            page["link"], page["main_links"] = old.page["link"], old.page["main_links"]
            return TrainingRecord(page, old.targets)
        page["main_links"] = _MOST_TARGETS  # Its links are not known, so they must say little.
        page["link"] = load_evidence(self._topic, [Candidate(stored.key, stored.url)])
        return TrainingRecord(page, np.zeros(0, np.uint32))

    def _learn_label(self, key: int, record: TrainingRecord, relevant: bool) -> None:
        self._history.add(key, record)
        self._history.labels[key] = relevant
        self._apply_labels()

    def _apply_labels(self) -> None:
        history = self._history
        examples, counterexamples = history.labelled(True), history.labelled(False)
        self._topic.apply_examples(page_vectors(examples), page_vectors(counterexamples))
        self._has_new_labels = self._stale = True

    def _count_request(self, candidate: Candidate, link: Records, missed: bool) -> None:
        self._requests += 1
        self._stale = True
        self._failures.count(link, missed)
        self._stop_rule.count(candidate.key)

    def _refit(self) -> None:
        if not self._stale:
            return
        if self._history.is_full:
            # Without its best pages, a crawl that finds little would lower its standards.
            self._history.forget_oldest(keep=self._classifier.best(_KEPT_RELEVANT))
        self._fit()

    def _fit(self) -> None:
        self._judge = None
        self._classifier = classifier = PageClassifier(self._topic, self._history)
        self._link_scorer = LinkScorer(self._topic, classifier, self._history.node_count)
        relevant = set(compress(classifier.keys, classifier.relevances >= 0.5))
        self._run_out = self._stop_rule.has_run_out(relevant)
        self._stale = False

    def _score_links(self, fetched: FetchedPage, relevance: float, wording: TopicWords) -> None:
        if self._has_new_labels:
            self._refit()
        queued = fetched.queued_links
        if self._requests >= _EARLY and relevance < _IRRELEVANT:
            # Such a page says little that is new of a known link; the next rerank counts it in.
            queued = [(link, candidate) for link, candidate in queued if not candidate.evidence]
        if not queued:
            return
        seen, candidates = zip(*queued, strict=True)
        links = load_evidence(self._topic, candidates, wording)
        expanded = self._link_scorer.expanded_topic
        add_occurrences(self._topic, links, seen, wording, relevance, expanded)
        save_evidence(links, candidates)
        self._score(candidates, links)

    def _score(self, candidates: Sequence[Candidate], links: Records) -> Floats:
        nodes = self._history.nodes([candidate.key for candidate in candidates])
        scores = self._link_scorer.score(links, nodes) * self._failures.success_rate(links)
        for candidate, score in zip(candidates, scores.tolist(), strict=True):
            candidate.score = score
        return scores


class ModelBudget:
    """How many texts the sentence model may read: a first amount, and more for idle time.

    So a polite crawl, which mostly waits, always has the model, and a fast one is not slowed.
    """

    def __init__(self, texts: int, per_idle_second: float) -> None:
        self._most = texts
        self._left = float(texts)
        self._rate = per_idle_second
        self._idle = _idle_seconds()

    def take(self, wanted: int) -> int:
        """How many of the wanted texts the model may read now."""
        idle = max(self._idle, _idle_seconds())
        self._left = min(self._left + self._rate * (idle - self._idle), self._most)
        self._idle = idle
        granted = min(wanted, int(self._left))
        self._left -= granted
        return granted


class _FailureRates:
    """How often a host or folder answered with an error or a duplicate in this run."""

    def __init__(self) -> None:
        self._requests = np.zeros(GROUP_SLOTS, np.float32)
        self._failures = np.zeros(GROUP_SLOTS, np.float32)

    def count(self, link: Records, missed: bool) -> None:
        groups = link["groups"][0, _LOCAL_GROUPS]
        self._requests[groups] += 1
        self._failures[groups] += missed

    def success_rate(self, links: Records) -> Floats:
        groups = links["groups"].T[_LOCAL_GROUPS]
        rates = self._failures.take(groups) / (self._requests.take(groups) + _PRIOR_REQUESTS)
        probabilities: Floats = 1 - rates.max(axis=0)
        return probabilities


class StopRule:
    """Stops the crawl when under 2% of the latest requests brought a relevant page."""

    def __init__(self) -> None:
        self._latest: deque[int] = deque(maxlen=_MOST_PATIENCE)
        self.requests = 0

    def count(self, key: int) -> None:
        self._latest.append(key)
        self.requests += 1

    def has_run_out(self, relevant: Container[int]) -> bool:
        # The longer a crawl has run, the longer it may go without a relevant page.
        patience = min(max(_LEAST_PATIENCE, self.requests // 3), _MOST_PATIENCE)
        if self.requests < patience:
            return False
        found = sum(key in relevant for key in list(self._latest)[-patience:])
        return found < _LOW_YIELD * patience


def _targets(fetched: FetchedPage) -> Keys:
    """The links to remember. Of too many, the queued ones in the main text come first."""
    in_main = (candidate.key for link, candidate in fetched.queued_links if link.in_main)
    keys = dict.fromkeys([*in_main, *fetched.targets])
    keys.pop(fetched.candidate.key, None)
    return np.fromiter({key & KEY_BITS for key in islice(keys, _MOST_TARGETS)}, np.uint32)


def _idle_seconds() -> float:
    return time.monotonic() - time.process_time()
