"""Which URLs a crawl may fetch, by its bounds and by the URL alone."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec
from xxhash import xxh3_64_hexdigest

from salticid.core.actions import is_action
from salticid.core.blocklist import Blocklist, read_blocklist
from salticid.core.crawl import GIVEN, Candidate
from salticid.core.fetch import BARRED as BARRED
from salticid.core.fetch import TRAP as TRAP
from salticid.core.patterns import enclosing_site, glob_pattern, matches_glob, site_name
from salticid.core.settings import Bounds
from salticid.core.url import host_name, host_of
from salticid.engine.request import Request
from salticid.engine.traps import is_endless
from salticid.net.guard import is_private
from salticid.net.media import names_other_media
from salticid.store.folder import Store

PRIVATE = "private address"
OTHER_SITE = "another site"
EXCLUDED = "excluded"
NOT_INCLUDED = "not included"
TOO_DEEP = "too deep"
NOT_TEXT = "not text"
ACTS = "acts"
BLOCKLISTED = "on the blocklist"
FILTERED = "refused by link_filter"

BY_BOUNDS = (PRIVATE, BLOCKLISTED, OTHER_SITE, EXCLUDED, NOT_INCLUDED, TOO_DEEP)
"""The refusals that other options would lift."""


class Scope:
    """Which URLs may be fetched. A seed's site is its host, less `www.`, and all under that."""

    def __init__(self, bounds: Bounds, sites: Iterable[str], given_hosts: Iterable[str]) -> None:
        self.bounds = bounds
        self.sites = set(sites)
        self._given_hosts = set(given_hosts)
        self._resolved_private: set[str] = set()
        self._actions: set[int] = set()
        self.blocklist = read_blocklist(Path(bounds.blocklist)) if bounds.blocklist else Blocklist()
        self._include = glob_pattern(bounds.include)
        self._exclude = glob_pattern(bounds.exclude)

    def signature(self) -> str:
        """A hash that differs between two scopes that may refuse different URLs."""
        host_lists = map(sorted, (self.sites, self._given_hosts, self.blocklist.hosts))
        return xxh3_64_hexdigest(repr((self.bounds, *host_lists)).encode())

    def add_site(self, url: str) -> None:
        self.sites.add(site_name(host_of(url)))

    def note_private(self, host: str) -> None:
        """Record that the host's name resolves to a private address."""
        self._resolved_private.add(host)

    def note_actions(self, keys: Iterable[int]) -> None:
        """Record the keys of links whose text or markup showed that they act."""
        self._actions.update(keys)

    def trusts(self, url: str) -> bool:
        """Whether the URL's host may have a private address."""
        return self.bounds.allow_private or host_of(url) in self._given_hosts

    def refusal(self, candidate: Candidate) -> str | None:
        """Why the URL may not be fetched. None if it may."""
        url = candidate.url
        is_inside = is_private(host_name(url)) or host_of(url) in self._resolved_private
        if is_inside and not self.trusts(url):
            return PRIVATE
        if self.blocklist.match(url):
            return BLOCKLISTED
        if candidate.source in GIVEN and not candidate.hops:
            return None
        if self._exclude and matches_glob(self._exclude, url):
            return EXCLUDED
        is_asked_for = candidate.source in ("query", "check") and not candidate.hops
        if is_asked_for or candidate.source == "sitemap file":
            return None
        if candidate.source == "attachment":
            return ACTS if is_action(url) else None
        return self._refusal_of_page(candidate)

    def _refusal_of_page(self, candidate: Candidate) -> str | None:
        url, is_given = candidate.url, candidate.source in GIVEN
        # First, since most links that a site's crawl refuses are of this kind.
        stays = self.bounds.same_site and not is_given and candidate.source != "feed"
        if stays and not enclosing_site(host_of(url), self.sites):
            return OTHER_SITE
        if names_other_media(url):
            return NOT_TEXT
        if is_action(url) or (candidate.key in self._actions and not is_given):
            return ACTS
        if is_endless(url):
            return TRAP
        if is_given:
            return None
        if self._include and not matches_glob(self._include, url):
            return NOT_INCLUDED
        if self.bounds.max_depth is not None and candidate.depth > self.bounds.max_depth:
            return TOO_DEEP
        return None


def stored_scope(
    store: Store, name: str, bounds: Bounds, seeds: Sequence[Request], same_site: bool = False
) -> Scope:
    """The scope of a crawler's seeds in all runs so far. A bare resume keeps the last bounds."""
    facts = store.facts
    starts = [seed.url for seed in seeds if seed.source != "counterexample"]
    if not starts and bounds == Bounds():
        bounds = msgspec.convert(facts.get(f"{name}.bounds", {}), Bounds)
    facts.put(f"{name}.bounds", bounds)
    trusted = (host_of(seed.url) for seed in seeds if bounds.trust_seeds)
    hosts = {*facts.get(f"{name}.hosts", []), *trusted}
    facts.put(f"{name}.hosts", sorted(hosts))
    sites = [*facts.get(f"{name}.sites", []), *(site_name(host_of(url)) for url in starts)]
    if same_site:
        bounds = msgspec.structs.replace(bounds, same_site=True)
    return Scope(bounds, sites, hosts)
