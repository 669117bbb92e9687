"""In-site exploring: which of a site's own pages to fetch next."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from salticid.core.page import Link
from salticid.crawlers.databases.discovery.link_ranker import LinkRanker
from salticid.crawlers.databases.discovery.site import (
    DEEPEST,
    Clue,
    LinkTree,
    Site,
    Step,
    branch_of,
)
from salticid.crawlers.databases.discovery.wording import Wording
from salticid.ml.vectors import Floats

_LINKS_PER_PAGE = 300
_LINKS_PER_SITE = 1_500
_FADING = 0.93
_ANOTHER_DATABASE = 0.05
_WORTH_OF_A_LIST = 0.6
_ANOTHER_LIST = 0.1


class Explorer:
    def __init__(self, wording: Wording, sites: Iterable[Site]) -> None:
        self.ranker = LinkRanker(wording)
        self._trees: dict[str, LinkTree] = {}
        for site in sites:
            self.ranker.note(site, site.steps.values())

    def step(self, site: Site, key: int, url: str, clue: Clue) -> Step:
        """Note a page, which counts as barren until it is credited."""
        if key not in site.steps:
            site.steps[key] = Step(url, clue)
            site.barren += 1
            self.ranker.note(site, [site.steps[key]])
            self._trees.pop(site.name, None)
        return site.steps[key]

    def credit(self, site: Site, key: int) -> None:
        """The page has a database, so every link on the way to it was a good one."""
        site.databases += 1
        site.barren = 0
        for step in site.path_to(key):
            step.led_to_form = True
        self._trees.pop(site.name, None)

    def leads(
        self, site: Site, key: int, links: Sequence[tuple[int, Link]]
    ) -> list[tuple[str, Clue]]:
        """Those of a page's links, given with their keys, that are new or are now nearer."""
        page = site.steps[key]
        depth = page.clue.depth + 1
        if depth > DEEPEST or site.closed():
            return []
        crowds = Counter(branch_of(link.url) for _, link in links)
        folder = page.url.partition("?")[0].removesuffix("/") + "/"
        leads: list[tuple[str, Clue]] = []
        for target, link in links:
            if len(leads) >= _LINKS_PER_PAGE or len(site.met) >= _LINKS_PER_SITE:
                break
            if target in site.steps or site.met.get(target, depth + 1) <= depth:
                continue
            site.met[target] = depth
            is_below = folder.count("/") > 3 and link.url.startswith(folder)
            crowd = crowds[branch_of(link.url)]
            clue = Clue(link.text, link.context, key, depth, link.in_main, crowd, is_below)
            leads.append((link.url, clue))
        return leads

    def refusal(self, site: Site, url: str, clue: Clue) -> str | None:
        return site.closed() or self._tree(site).refusal(url, clue)

    def scores(
        self, site: Site, links: Sequence[tuple[str, Floats]], promise: float, roams: bool
    ) -> list[float]:
        """The databases to be expected from each URL, given as the ranker describes it."""
        rows = np.array([row for _, row in links])
        promise *= _FADING**site.barren
        worth = self.ranker.to_form.chances(rows) * (_ANOTHER_DATABASE if site.databases else 1)
        if roams:
            of_a_list = _WORTH_OF_A_LIST * (_ANOTHER_LIST if site.is_centre else 1)
            worth += self.ranker.to_sites.chances(rows) * of_a_list
        tree = self._tree(site)
        shares = np.array([tree.share(url) for url, _ in links])
        return list((promise * worth * shares).tolist())

    def _tree(self, site: Site) -> LinkTree:
        if site.name not in self._trees:
            self._trees[site.name] = LinkTree(site)
        return self._trees[site.name]
