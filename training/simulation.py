"""A crawl of a recorded web without HTTP or storage, to train and try steering quickly."""

import json
import lzma
import random
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from heapq import nlargest
from pathlib import Path

from msgspec.structs import replace

from salticid import Page
from salticid.core.crawl import FIRST, Candidate, FetchedPage, StoredPage
from salticid.core.page import Link, PageContent
from salticid.core.url import url_key
from salticid.crawlers.topic.scorer import TopicScorer
from salticid.page.page import read_page

TOPICS_FILE = Path(__file__).with_name("topics.json")


@dataclass
class Task:
    web: "Web"
    words: str
    relevant: set[int]
    seeds: list[int]
    budget: int
    examples: dict[int, bool] = field(default_factory=dict)
    missing: set[int] = field(default_factory=set)
    """Pages that answer 404."""
    excerpt: slice = field(default_factory=lambda: slice(None))
    """The part of each page's text that is shown."""
    unspoken: re.Pattern[str] | None = None
    """Words that are taken out of it."""
    menu: list[int] = field(default_factory=list)
    """Pages that every page links to from its navigation."""
    language: str | None = None
    """What the pages are taken to be in, so that another encoder reads them."""

    def read(self, key: int) -> tuple[PageContent, list[int]]:
        """A page and the keys of its links."""
        pages, targets = self.web.pages, self.web.targets[key]
        menu = [each for each in self.menu if each not in targets]
        links = [Link(pages[each].url, pages[each].title, in_main=False) for each in menu]
        text = pages[key].text[self.excerpt] or pages[key].text[:300]
        if self.unspoken:
            text = self.unspoken.sub("", text[:8000])
        shown = replace(pages[key], text=text, links=links + pages[key].links)
        shown.language = self.language or shown.language
        return shown, menu + targets


class Web:
    def __init__(self, folder: Path) -> None:
        self.name = folder.name
        with lzma.open(folder / "pages.jsonl.xz", "rt", encoding="utf-8") as lines:
            records = map(json.loads, lines)
            readings = [read_page(Page(r["body"], r["url"], r["headers"])) for r in records]
        self.order = [url_key(reading.url) for reading in readings]
        self.pages = dict(zip(self.order, readings, strict=True))
        self.targets = {
            key: [url_key(link.url) for link in page.links] for key, page in self.pages.items()
        }
        self._truth = json.loads((folder / "truth.json").read_text())["tasks"]

    def given_topics(self) -> dict[str, set[int]]:
        """The topics that came with the recording."""
        return {task["topic"]: set(map(url_key, task["relevant"])) for task in self._truth}

    def own_topics(self) -> dict[str, set[int]]:
        """Model-labelled topics. `topics.json` names their pages by line in the recording."""
        topics = json.loads(TOPICS_FILE.read_text())[self.name]
        return {
            words: {self.order[int(line)] for line in lines.split()}
            for words, lines in topics.items()
        }

    def task(self, words: str, relevant: set[int], chance: random.Random) -> Task:
        """From the recording's seeds if all its tasks share them, or else from three at random."""
        given = {tuple(task["seeds"]) for task in self._truth}
        if len(given) == 1:
            seeds = [url_key(url) for url in given.pop()]
            chance.shuffle(seeds)
        else:
            others = [key for key in self.order if key not in relevant and self.targets[key]]
            seeds = chance.sample(others, 3)
        return Task(self, words, relevant, seeds, len(relevant))


class Crawl:
    """Drives a strategy as the engine does."""

    def __init__(self, task: Task, scorer: TopicScorer) -> None:
        self.task = task
        self.scorer = scorer
        self.queue: dict[int, Candidate] = {}
        self.requested: set[int] = set()
        self.stored: list[StoredPage] = []
        sources = dict.fromkeys(task.seeds, "seed")
        sources |= {key: "example" if on else "counterexample" for key, on in task.examples.items()}
        for key, source in sources.items():
            self.queue[key] = Candidate(key, task.web.pages[key].url, source=source, score=FIRST)

    def run(self, after_rerank: Callable[["Crawl"], None] = lambda _: None) -> None:
        while self.queue and len(self.requested) < self.task.budget:
            room = min(self.scorer.max_concurrency(), self.task.budget - len(self.requested))
            batch = nlargest(room, self.queue.values(), key=lambda candidate: candidate.score)
            for candidate in batch:
                self.requested.add(self.queue.pop(candidate.key).key)
            for candidate in batch:
                self._fetch(candidate)
            if self.scorer.rerank_due():
                self.scorer.rerank([each for each in self.queue.values() if each.score < FIRST])
                after_rerank(self)

    def _fetch(self, candidate: Candidate) -> None:
        key, task = candidate.key, self.task
        if key in task.missing or key not in task.web.pages:
            self.scorer.miss(candidate)
            return
        reading, targets = task.read(key)
        leads = []
        for link, target in zip(reading.links, targets, strict=True):
            if target not in self.requested:
                found = Candidate(target, link.url, candidate.depth + 1, key, anchor=link.text)
                if self.queue.setdefault(target, found).score < FIRST:
                    leads.append((link, self.queue[target]))
        verdict = self.scorer.rate(FetchedPage(candidate, reading, leads, targets))
        self.stored.append(
            StoredPage(
                key,
                reading.url,
                reading.title,
                reading.text,
                verdict.training_record,
                reading.language,
            )
        )
        if key in task.examples:
            self.scorer.teach(self.stored[-1], task.examples[key])

    def figures(self) -> dict[str, float]:
        verdicts = zip(self.stored, self.scorer.judge(self.stored), strict=True)
        called = {page.key for page, verdict in verdicts if verdict.relevance >= 0.5}
        found = self.task.relevant & {page.key for page in self.stored}
        return {
            "harvest": len(found) / self.task.budget,
            "precision": len(called & found) / max(len(called), 1),
            "recall": len(called & found) / max(len(found), 1),
        }
