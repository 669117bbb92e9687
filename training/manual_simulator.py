"""Simulated manuals, made of excerpts from the wiki, to train steering on sites about one thing.

Each has a few parts, which link mostly within themselves and have tables of contents. All pages
share some wording, many do not name their part's topic, and a part may lie behind an unnamed page.
"""

import random
import re
from collections import defaultdict

from simulation import Task, Web

from salticid.core.page import Link, PageContent
from salticid.core.url import url_key

HUB_WORDS = ("Overview", "Contents", "Guide", "Help", "Index", "Introduction", "Instructions for")
GENERAL = ""


class Manual(Web):
    name = "manual"

    def __init__(self, wiki: Web, words: str, chance: random.Random) -> None:
        self._wiki, self._chance = wiki, chance
        self.pages: dict[int, PageContent] = {}
        self.targets: dict[int, list[int]] = defaultdict(list)
        self._has_folders = chance.random() < 0.3
        self._cohesion = chance.uniform(0.75, 0.97)
        topics = wiki.own_topics()
        sources = {each: sorted(topics[each]) for each in [words, *chance.sample(list(topics), 3)]}
        sources[GENERAL] = chance.sample(sorted(set(wiki.order) - topics[words]), 150)
        house = [
            *chance.sample(wiki.order, 2),
            *chance.sample(sources[words], chance.randint(1, 2)),
        ]
        self._house = [self._excerpt(key, 150) for key in house for _ in range(8)]
        self._house_share = chance.uniform(0.2, 0.9)
        self.parts = {part: self._part(part, articles) for part, articles in sources.items()}
        # Near misses: general pages that touch on the topic.
        for key in chance.sample(self.parts[GENERAL][1:], chance.randint(0, 40)):
            self.pages[key].text += self._excerpt(chance.choice(sources[words]), 400)
        self._link_parts()
        self.order = list(self.pages)

    def task_for(self, words: str) -> Task:
        relevant = set(self.parts[words])
        return Task(self, words, relevant, self.parts[GENERAL][:1], len(relevant))

    def _part(self, part: str, articles: list[int]) -> list[int]:
        """Its pages, the table of contents first."""
        chance = self._chance
        size = 700 if part == GENERAL else chance.choice([40, 100, 200, 350])
        name = part if chance.random() < 0.4 else self._phrase(chance.choice(self._house))
        keys = [contents := self._add(part, f"{chance.choice(HUB_WORDS)} {name}", "")]
        # Much of a part may be about what belongs to it but sounds nothing like it.
        aside, aside_share = chance.sample(self._wiki.order, 6), chance.choice([0, 0.3, 0.6])
        while len(keys) < size:
            is_aside = len(keys) > 1 and chance.random() < aside_share
            few = chance.sample(aside if is_aside else articles, chance.randint(1, 2))
            section = [self._page(part, chance.choice(few)) for _ in range(chance.randint(3, 25))]
            hub = self._add(part, self._wiki.pages[few[0]].title, "")
            self._list(hub, section)
            self._list(contents, [hub] * (chance.random() < 0.6) + section[: chance.randint(0, 4)])
            self._link(chance.choice(keys), chance.choice([hub, *section]))
            for key in section:
                for sibling in chance.sample(section, chance.choice([0, 1, 2, 3, len(section)])):
                    self._link(key, sibling, in_main=chance.random() < 0.6)
                for target, share in ((hub, 0.4), (contents, 0.1), (chance.choice(keys), 0.5)):
                    if chance.random() < share:
                        self._link(key, target, in_main=chance.random() < 0.4)
            keys += [hub, *section]
        return keys

    def _link_parts(self) -> None:
        chance, general = self._chance, self.parts[GENERAL]
        for part, keys in self.parts.items():
            if part == GENERAL:
                continue
            gate = general[0] if chance.random() < 0.3 else chance.choice(self.targets[general[0]])
            self._link(gate, keys[0] if chance.random() < 0.6 else chance.choice(keys))
            for key in keys:
                for _ in range(4):
                    if chance.random() > self._cohesion:
                        self._link(key, chance.choice(general))
                if chance.random() > (1 + self._cohesion) / 2:
                    self._link(chance.choice(list(self.pages)), key)

    def _page(self, part: str, article: int) -> int:
        chance = self._chance
        text = self._excerpt(article, chance.choice([200, 500, 1000, 2500]))
        is_named = chance.random() < 0.4
        title = self._wiki.pages[article].title if is_named else self._phrase(text)
        shared = chance.choices(self._house, k=round(self._house_share * len(text) / 100))
        if chance.random() < self._house_share:
            title += f" {self._phrase(chance.choice(self._house))}"
        return self._add(part, title, " ".join([*shared[:1], text, *shared[1:]]))

    def _add(self, part: str, title: str, text: str) -> int:
        folder = f"d{len(part)}" if self._has_folders else "page"
        url = f"http://manual.test/{folder}/{len(self.pages)}"
        self.pages[key := url_key(url)] = PageContent(url, title, text, [], language="en")
        return key

    def _list(self, hub: int, keys: list[int]) -> None:
        for key in keys:
            self._link(hub, key)
            self.pages[hub].text += f"{self.pages[key].title}\n"

    def _link(self, source: int, target: int, in_main: bool = True) -> None:
        if target != source and target not in self.targets[source]:
            page = self.pages[target]
            self.targets[source].append(target)
            link = Link(page.url, page.title, page.title, in_main=in_main)
            self.pages[source].links.append(link)

    def _excerpt(self, article: int, length: int) -> str:
        text = self._wiki.pages[article].text
        start = self._chance.randrange(max(1, len(text) - length))
        return text[start : start + length].partition(" ")[2]

    def _phrase(self, text: str) -> str:
        words = re.findall(r"[^\W\d]{4,}", text) or ["Options"]
        start = self._chance.randrange(len(words))
        return " ".join(words[start : start + self._chance.randint(1, 3)])
