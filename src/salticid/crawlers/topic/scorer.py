"""Best-first crawling toward a topic."""

from collections.abc import Iterable, Sequence
from itertools import compress, islice

import numpy as np

from salticid.core.crawl import Candidate, FetchedPage, Rating, StoredPage
from salticid.crawlers.topic.allowance import Allowance
from salticid.crawlers.topic.evidence import (
    add_sightings,
    load_evidence,
    refine_names,
    save_evidence,
)
from salticid.crawlers.topic.judge import Judge
from salticid.crawlers.topic.memory import Memory
from salticid.crawlers.topic.ranker import Ranker
from salticid.crawlers.topic.records import Keys, Records, TrainingRecord, short_key
from salticid.crawlers.topic.topic import Topic, page_vectors
from salticid.crawlers.topic.waste import Misses, StopRule
from salticid.engine.scorer import Scorer
from salticid.ml.encoder import Encoder
from salticid.ml.vectors import Floats

_MOST_TARGETS = 400
_KEPT_FINDS = 300
_TAUGHT_SOURCES = ("example", "counterexample")
# The sentence model is slow, and matters most while the crawl knows little.
_REFINED_LEADS = 300
_REFINED_NAMES = 1200
_NAMES_A_RERANK = 16
_TOP_OF_QUEUE = 60
_LONGEST_INTERVAL = 250
# Past so many requests, pages that are plainly irrelevant get less attention.
_EARLY = 500
_IRRELEVANT = 0.1


class TopicScorer(Scorer):
    """Fetches first the link that is likeliest to be, or to lead to, a page on the topic."""

    selective = True

    def __init__(self, words: str, encoder: Encoder) -> None:
        self._topic = Topic(words, encoder)
        self._memory = Memory()
        self._misses = Misses()
        self._stop_rule = StopRule()
        self._leads = Allowance(_REFINED_LEADS * encoder.has_model, per_idle_second=2)
        self._names = Allowance(_REFINED_NAMES * encoder.has_model, per_idle_second=8)
        self._requests = 0
        self._requests_at_rerank = 0
        self._taught = False
        self._fit()

    def rate(self, visit: FetchedPage) -> Rating:
        candidate, reading = visit.candidate, visit.content
        page = self._read(reading.url, reading.title, reading.text)
        page["link"] = load_evidence(self._topic, [candidate])
        lesson = TrainingRecord(page, _targets(visit))
        self._count_request(candidate, page["link"], missed=visit.duplicate)

        if candidate.source in _TAUGHT_SOURCES and candidate.key not in self._memory.labels:
            # Without words there is no topic to read this page's links by, until it is taught.
            self._learn_label(candidate.key, lesson, candidate.source == "example")
        belief = self._topic.relevance(page)
        belief[0] = self._memory.labels.get(candidate.key, belief[0])
        if not visit.duplicate:
            nodes = self._memory.add(candidate.key, lesson)
            self._ranker.parents.add(nodes, belief, self._topic.traits(page, page_vectors(page)))
        self._score_leads(visit, float(belief[0]))
        return Rating(float(belief[0]), lesson.pack())

    def score_all(self, candidates: Sequence[Candidate]) -> None:
        if self._taught:
            self._refit()
        self._score(candidates, load_evidence(self._topic, candidates))

    def rerank(self, shortlist: Sequence[Candidate]) -> None:
        self._refit()
        self._requests_at_rerank, self._taught = self._requests, False
        links = load_evidence(self._topic, shortlist)
        scores = self._score(shortlist, links)
        top = np.argsort(-scores)[:_TOP_OF_QUEUE]
        rows = top[links["refined"][top] == 0][:_NAMES_A_RERANK]
        rows = rows[: self._names.take(len(rows))]
        if len(rows):
            self._refine([shortlist[row] for row in rows], links[rows])

    def rerank_due(self) -> bool:
        # Every other page at first, when each one teaches much; a rerank costs as much as ten.
        interval = min(2 + self._requests // 60 + (self._requests // 130) ** 2, _LONGEST_INTERVAL)
        return self._taught or self._requests - self._requests_at_rerank >= interval

    def miss(self, candidate: Candidate) -> None:
        self._count_request(candidate, load_evidence(self._topic, [candidate]), missed=True)

    def max_concurrency(self) -> int:
        return 2 + self._requests // 50

    def is_exhausted(self) -> bool:
        return self._run_out

    def recall(self, pages: Iterable[StoredPage]) -> None:
        for page in pages:
            self._memory.add(page.key, self._lesson_of(page))
            self._requests += 1
        self._requests_at_rerank = self._requests
        self._leads.take(self._requests)
        self._names.take(self._requests * _REFINED_NAMES // _REFINED_LEADS)
        self._fit()

    def teach(self, page: StoredPage, relevant: bool) -> None:
        lesson = self._memory.lesson(page.key) or self._lesson_of(page)
        self._learn_label(page.key, lesson, relevant)

    def judge(self, pages: Sequence[StoredPage]) -> list[Rating]:
        if not pages:
            return []
        self._refit()
        lessons = [self._lesson_of(page) for page in pages]
        chances = self._judge.relevance([page.key for page in pages], lessons).tolist()
        return [Rating(c, lesson.pack()) for c, lesson in zip(chances, lessons, strict=True)]

    def _read(self, url: str, title: str, text: str) -> Records:
        refine = self._leads.take(1) > 0
        return self._topic.read(url, title, text, refine, skim=self._requests >= _EARLY)

    def _lesson_of(self, stored: StoredPage) -> TrainingRecord:
        """Its lesson, made anew if that is missing or for another topic. Links outlast a topic."""
        old = TrainingRecord.unpack(stored.training_record)
        if old and old.page["topic"][0] == self._topic.stamp:
            return old
        if remembered := self._memory.lesson(stored.key):
            return remembered
        page = self._read(stored.url, stored.title, stored.text)
        if old:
            page["link"] = old.page["link"]
            return TrainingRecord(page, old.targets)
        page["link"] = load_evidence(self._topic, [Candidate(stored.key, stored.url)])
        return TrainingRecord(page, np.zeros(0, np.uint32))

    def _learn_label(self, key: int, lesson: TrainingRecord, relevant: bool) -> None:
        memory = self._memory
        memory.add(key, lesson)
        memory.labels[key] = relevant
        self._topic.sharpen(*(page_vectors(memory.labelled(label)) for label in (True, False)))
        self._taught = self._stale = True

    def _count_request(self, candidate: Candidate, link: Records, missed: bool) -> None:
        self._requests += 1
        self._stale = True
        self._misses.count(link, missed)
        self._stop_rule.count(candidate.key)

    def _refit(self) -> None:
        if not self._stale:
            return
        if self._memory.is_full:
            # Without its best finds, a crawl in a dry spell would lower its standards.
            self._memory.forget_oldest(but=self._judge.best(_KEPT_FINDS))
        self._fit()

    def _fit(self) -> None:
        self._judge = judge = Judge(self._topic, self._memory)
        self._ranker = Ranker(self._topic, judge, self._memory.node_count)
        self._run_out = self._stop_rule.has_run_out(set(compress(judge.keys, judge.beliefs >= 0.5)))
        self._stale = False

    def _score_leads(self, visit: FetchedPage, relevance: float) -> None:
        if self._taught:
            self._refit()
        leads = visit.queued_links
        if self._requests >= _EARLY and relevance < _IRRELEVANT:
            # Such a page says little that is new of a known link; the next rerank counts it in.
            leads = [(link, candidate) for link, candidate in leads if not candidate.evidence]
        if not leads:
            return
        seen, candidates = zip(*leads, strict=True)
        links = load_evidence(self._topic, candidates)
        add_sightings(self._topic, links, seen, visit.content.url, relevance, self._ranker.aim)
        save_evidence(links, candidates)
        self._score(candidates, links)

    def _refine(self, candidates: Sequence[Candidate], links: Records) -> None:
        refine_names(self._topic, links, candidates)
        save_evidence(links, candidates)
        self._score(candidates, links)

    def _score(self, candidates: Sequence[Candidate], links: Records) -> Floats:
        nodes = self._memory.nodes([candidate.key for candidate in candidates])
        scores = self._ranker.score(links, nodes) * self._misses.chance_of_page(links)
        for candidate, score in zip(candidates, scores.tolist(), strict=True):
            candidate.score = score
        return scores


def _targets(visit: FetchedPage) -> Keys:
    """The links to remember. Of too many, the queued ones in the main text come first."""
    keys = dict.fromkeys(
        [*(lead.key for link, lead in visit.queued_links if link.in_main), *visit.targets]
    )
    keys.pop(visit.candidate.key, None)
    return np.fromiter({short_key(key) for key in islice(keys, _MOST_TARGETS)}, np.uint32)
