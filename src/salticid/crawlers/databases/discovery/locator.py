"""Site locating: which sites there are, which to enter next, and which are on the topic."""

import re
from collections.abc import Iterable, Sequence

from salticid.core.crawl import FetchedPage
from salticid.core.page import Link
from salticid.core.url import origin_of
from salticid.crawlers.databases.discovery.classifier import SiteClassifier
from salticid.crawlers.databases.discovery.learner import chance_of
from salticid.crawlers.databases.discovery.site import Clue, Site, name_of
from salticid.crawlers.databases.discovery.site_ranker import SiteRanker
from salticid.crawlers.databases.discovery.wording import Wording
from salticid.engine.actions import is_action

_WORTH_OF_ENTERING = 0.1
"""Even a site on the topic takes some ten requests to give its database."""
_LOW_QUEUE = 0.1
_LEAST_STANDING = 0.2
_DESPITE_OTHER_TOPICS = 0.3
_REFERRERS = 20
_SITES_PER_PAGE = 500
_CENTRE_SITES = 3
_DIRECTORY_SITES = 5
_FILE = re.compile(r"\.(?![sx]?html?$|php|aspx?$|jsp$|cgi$|cfm$|do$)[a-z]\w{1,3}$", re.IGNORECASE)


class Locator:
    def __init__(self, wording: Wording, sites: Iterable[Site], has_topic: bool) -> None:
        self.sites = {site.name: site for site in sites}
        self.changed: set[str] = set()
        """The sites to be saved."""
        self.ranker = SiteRanker(wording, self.sites)
        self.classifier = SiteClassifier(wording)
        self.roams = has_topic
        """Whether to leave the given sites. Without a topic, only a directory of sites does."""
        self._has_topic = has_topic
        for site in self.sites.values():
            if site.chance is not None:
                self.learn(site)
        self.changed.clear()

    def enter(self, visit: FetchedPage, clue: Clue, relevance: float | None) -> Site:
        """The site of a page, judged by this page if it is the first."""
        url, source = visit.content.url, visit.candidate.source
        site = self.sites.setdefault(name_of(url), Site(name_of(url), url, clue))
        if source == "seed":
            site.given, site.barren = True, 0
        if site.chance is None:
            site.entry = url
            # A redirect may have led away from the given sites.
            site.chance = float(source == "provider" or self._may_enter(site.name))
            if relevance is not None:
                self.classifier.judge(site, visit.content, relevance)
        return site

    def learn(self, site: Site) -> None:
        self.changed.add(site.name)
        if self._has_topic:
            self.classifier.note(site)
            self.ranker.note(site)

    def credit_referrers(self, site: Site) -> None:
        """A site that links to one database is likely to list others."""
        for name in site.referrers:
            self.sites[name].cites += 1
        self.changed.update(site.referrers)

    def meet(self, source: Site, links: Sequence[Link]) -> tuple[list[Site], bool]:
        """The sites that these links make known, and whether the page is a list of sites."""
        new, listed = [], 0
        for link in links[:_SITES_PER_PAGE]:
            if not self._may_enter(name := name_of(link.url)):
                continue
            clue = Clue(link.text, link.context, in_main=link.in_main)
            if name not in self.sites:
                self.sites[name] = Site(name, _entry(link.url), clue)
                new.append(self.sites[name])
            site = self.sites[name]
            if source.name in site.referrers or len(site.referrers) >= _REFERRERS:
                continue
            listed += link.in_main
            site.referrers.append(source.name)
            source.cites += bool(site.databases)
            self.changed.add(name)
            if site.chance is None and _says(clue) > _says(site.clue):
                site.clue = clue
                self.ranker.forget(site)
        return new, listed >= _CENTRE_SITES

    def promise(self, site: Site) -> float:
        """How much a site that was entered is worth exploring, from 0 to 1."""
        if site.given or site.databases or not self._has_topic:
            return 1.0
        standing = max(chance_of(self.classifier.standing(site)), _LEAST_STANDING)
        return (
            (site.chance or 0.0) * standing * (_DESPITE_OTHER_TOPICS if site.other_databases else 1)
        )

    def is_urgent(self, site: Site) -> bool:
        """Whether it waits in the high queue: a good site, or a search, led to it."""
        return not site.referrers or self.ranker.good_referrers(site) > 0

    def scores(self, sites: Sequence[Site]) -> list[float]:
        return [
            _WORTH_OF_ENTERING * chance * (1 if self.is_urgent(site) else _LOW_QUEUE)
            for site, chance in zip(sites, self.ranker.chances(sites), strict=True)
        ]

    def _may_enter(self, name: str) -> bool:
        """Whether the crawl roams, or this is a seed's site or lies under one."""
        while name and not ((site := self.sites.get(name)) and site.given):
            name = name.partition(".")[2]
        return self.roams or bool(name)


def is_directory(outer: list[Link], links: int) -> bool:
    listed = {name_of(link.url) for link in outer if link.in_main}
    return len(listed) >= _DIRECTORY_SITES and 2 * len(outer) > links


def _entry(url: str) -> str:
    """The link itself, unless it names a file or acts: then the site's home page."""
    is_file = _FILE.search(url[url.index("/", 8) :].partition("?")[0])
    return f"{origin_of(url)}/" if is_file or is_action(url) else url


def _says(clue: Clue) -> int:
    return len(clue.anchor) + len(clue.context)
