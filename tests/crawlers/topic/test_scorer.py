import random

import pytest

from salticid.core.crawl import Candidate, FetchedPage, StoredPage
from salticid.core.page import Link, PageContent
from salticid.core.url import url_key
from salticid.crawlers.topic.scorer import TopicScorer
from salticid.ml.encoder import Encoders

SITE = "http://site.test/"
SUBJECTS = {
    "birds": "albatross puffin sparrow heron owl falcon wren gull nest plumage beak songbird",
    "cooking": "soup bread cheese pastry butter sauce oven recipe onion roast simmer flour",
    "railways": "locomotive train station carriage railroad track freight tram depot platform",
    "law": "court judge statute lawyer verdict appeal contract plaintiff jury lawsuit",
}


def prose(subject, seed):
    words = random.Random(seed).choices(SUBJECTS[subject].split(), k=40)
    return " and the ".join(words)


def link(path, text="", **more):
    return Link(SITE + path, text, **more)


class Crawl:
    """Shows a strategy pages, and keeps the queue and the store as the engine would."""

    def __init__(self, words="birds"):
        self.scorer = TopicScorer(words, Encoders())
        self.queue = {}
        self.stored = {}

    def candidate(self, url, anchor=""):
        return self.queue.setdefault(url, Candidate(url_key(url), url, 1, anchor=anchor))

    def visit(self, path, subject, links=(), source="link", duplicate=False):
        url, text = SITE + path, prose(subject, path)
        candidate = self.candidate(url)
        candidate.source = source
        del self.queue[url]
        leads = [(each, self.candidate(each.url, each.text)) for each in links]
        reading = PageContent(url, text.split()[0], text, list(links))
        targets = [url_key(each.url) for each in links]
        verdict = self.scorer.rate(FetchedPage(candidate, reading, leads, targets, duplicate))
        self.stored[path] = StoredPage(
            candidate.key, url, reading.title, text, verdict.training_record
        )
        if self.scorer.rerank_due():
            self.scorer.rerank(list(self.queue.values()))
        return verdict

    def scores(self, *paths):
        candidates = [self.candidate(SITE + path) for path in paths]
        self.scorer.rerank(list(self.queue.values()))
        return [candidate.score for candidate in candidates]

    def relevant(self, scorer=None):
        verdicts = (scorer or self.scorer).judge(list(self.stored.values()))
        pairs = zip(self.stored, verdicts, strict=True)
        return {path.split("/")[0] for path, verdict in pairs if verdict.relevance >= 0.5}


def mixed_crawl(words="birds", subjects=SUBJECTS, each=8):
    crawl = Crawl(words)
    for number in range(each):
        for subject in subjects:
            crawl.visit(f"{subject}/{number}", subject)
    return crawl


def test_anchors_pull_by_meaning():
    crawl = Crawl()
    crawl.visit("start", "law", [link("1", "Albatross"), link("2", "Albania")])
    near, far = (crawl.queue[SITE + path] for path in "12")
    assert 1 > near.score > 2 * far.score > 0
    assert len(near.evidence) < 300


def test_a_bare_url_is_scored_by_its_words():
    near, far = Crawl().scores("wiki/Barn_owl", "wiki/Barn_dance")
    assert near > far


def test_links_of_relevant_pages_come_first():
    crawl = mixed_crawl()
    crawl.visit("a", "birds", [link("x1", "more")])
    crawl.visit("b", "law", [link("x2", "more")])
    near, far = crawl.scores("x1", "x2")
    assert near > 1.5 * far


def test_it_tunnels_through_an_irrelevant_page_whose_other_links_paid():
    crawl = Crawl()
    crawl.visit("hub1", "law", [link(f"p1{n}", "next") for n in range(9)])
    crawl.visit("hub2", "law", [link(f"p2{n}", "next") for n in range(9)])
    for number in range(8):
        crawl.visit(f"p1{number}", "birds")
        crawl.visit(f"p2{number}", "cooking")
    paid, barren = crawl.scores("p18", "p28")
    assert paid > 1.5 * barren


def test_it_learns_which_folder_pays():
    crawl = Crawl()
    for number in range(10):
        crawl.visit(f"a1/{number}", "birds")
        crawl.visit(f"a2/{number}", "law")
    paid, barren = crawl.scores("a1/99", "a2/99")
    assert paid > 1.5 * barren


def test_navigation_waits():
    crawl = mixed_crawl()
    crawl.visit("a", "birds", [link("x1", "more"), link("x2", "more", in_main=False)])
    main, menu = crawl.scores("x1", "x2")
    assert main > menu


def test_a_folder_of_dead_links_sinks():
    crawl = Crawl()
    for number in range(10):
        crawl.scorer.miss(Candidate(number, f"http://dead.test/a/{number}"))
    dead, alive = (crawl.candidate(f"http://{host}.test/a/99") for host in ("dead", "alive"))
    crawl.scorer.score_all([dead, alive])
    assert dead.score < alive.score / 2


@pytest.mark.parametrize("subjects", [SUBJECTS, ["birds"], ["law", "cooking"]])
def test_verdicts_hold_whatever_share_is_on_topic(subjects):
    crawl = mixed_crawl(subjects=subjects, each=20)
    verdicts = crawl.scorer.judge(list(crawl.stored.values()))
    assert [v.relevance >= 0.5 for v in verdicts] == ["birds" in path for path in crawl.stored]


def test_an_example_alone_is_a_topic():
    crawl = Crawl("")
    crawl.visit("railways/e", "railways", [link("1", "Tram"), link("2", "Soup")], source="example")
    assert crawl.queue[SITE + "1"].score > crawl.queue[SITE + "2"].score
    for number in range(5):
        for subject in SUBJECTS:
            crawl.visit(f"{subject}/{number}", subject)
    assert crawl.relevant() == {"railways"}


def test_marks_carry_over_to_like_pages_and_can_be_taken_back():
    crawl = mixed_crawl()
    *marked, alike = (crawl.stored[f"cooking/{number}"] for number in range(5))
    relevance = {}
    for label in (True, False):
        for page in marked:
            crawl.scorer.teach(page, label)
        assert crawl.scorer.rerank_due()
        assert {verdict.relevance for verdict in crawl.scorer.judge(marked)} == {float(label)}
        relevance[label] = crawl.scorer.judge([alike])[0].relevance
    assert relevance[True] > 0.5 > relevance[False]


def test_resuming_restores_what_was_learned():
    crawl = mixed_crawl()
    crawl.visit("hub", "birds", [link("birds/99", "Heron"), link("law/99", "Jury")])
    before = crawl.scores("birds/99", "law/99")
    crawl.scorer = TopicScorer("birds", Encoders())
    crawl.scorer.recall(
        StoredPage(p.key, p.url, "", "", p.training_record) for p in crawl.stored.values()
    )
    assert crawl.scores("birds/99", "law/99") == pytest.approx(before)


def test_a_new_topic_rescores_old_records_and_evidence():
    crawl = mixed_crawl()
    crawl.visit("law/hub", "law", [link("1", "Heron"), link("2", "Locomotive")])
    crawl.scorer = TopicScorer("railways", Encoders())
    assert crawl.relevant() == {"railways"}
    crawl.scorer.recall(crawl.stored.values())
    heron, locomotive = crawl.scores("1", "2")
    assert locomotive > 2 * heron


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-3], lambda b: b"\xff" + b[1:]])
def test_damaged_records_and_evidence_are_made_anew(damage):
    crawl = mixed_crawl()
    crawl.visit("law/hub", "law", [link("1", "Heron"), link("2", "Jury")])
    for page in crawl.stored.values():
        page.training_record = damage(page.training_record)
    for candidate in crawl.queue.values():
        candidate.evidence = damage(candidate.evidence)
    crawl.scorer = TopicScorer("birds", Encoders())
    crawl.scorer.recall(crawl.stored.values())
    assert crawl.relevant() == {"birds"}
    heron, jury = crawl.scores("1", "2")
    assert heron > jury


def test_pages_beyond_the_history_are_still_judged(monkeypatch):
    monkeypatch.setattr("salticid.crawlers.topic.records.WINDOW", 12)
    assert mixed_crawl(each=15).relevant() == {"birds"}


@pytest.mark.parametrize(
    ("every", "duplicate", "runs_out"), [(10, False, False), (100, False, True), (1, True, True)]
)
def test_the_yield_runs_out_when_few_new_pages_are_relevant(every, duplicate, runs_out):
    crawl = Crawl()
    for number in range(220):
        assert number >= 200 or not crawl.scorer.is_exhausted()
        crawl.visit(f"p{number}", "law" if number % every else "birds", duplicate=duplicate)
    assert crawl.scorer.is_exhausted() == runs_out
