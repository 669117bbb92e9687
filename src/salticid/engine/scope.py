"""Which URLs a crawl may fetch, by its bounds and by the URL alone."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from msgspec.structs import replace
from xxhash import xxh3_64_hexdigest

from salticid.core.actions import is_action
from salticid.core.blocklist import Blocklist, read_blocklist
from salticid.core.crawl import GIVEN, Candidate
from salticid.core.errors import UsageError, notify
from salticid.core.fetch import (
    BLOCKLISTED,
    EXCLUDED,
    NOT_INCLUDED,
    OTHER_SITE,
    PRIVATE,
    TOO_DEEP,
    TRAP,
)
from salticid.core.patterns import enclosing_site, glob_pattern, matches_glob, site_name
from salticid.core.removal import REMOVED, Removal
from salticid.core.settings import Bounds
from salticid.core.url import host_name, host_of
from salticid.engine.request import Request
from salticid.engine.traps import is_endless
from salticid.net.guard import is_private
from salticid.net.media import names_other_media
from salticid.store.folder import Store
from salticid.store.scopes import SavedScope, load_scope, save_scope, sites_by_bounds

NOT_TEXT = "not text"
ACTS = "acts"
FILTERED = "refused by link_filter"


class Scope:
    """Which URLs may be fetched. A seed's site is its host, less `www.`, and all under that."""

    def __init__(
        self,
        bounds: Bounds,
        sites: Iterable[str],
        given_hosts: Iterable[str],
        by_site: Mapping[str, Bounds] = {},
    ) -> None:
        self.bounds = bounds
        self.sites = set(sites)
        self.by_site = dict(by_site)
        """The sites that have bounds of their own."""
        self.named_sites: set[str] | None = None
        """If the run is for some sites only, these. The queues of the others wait."""
        self.removals: Sequence[Removal] = ()
        self._given_hosts = set(given_hosts)
        self._resolved_private: set[str] = set()
        self._actions: set[int] = set()
        self.blocklist = read_blocklist(Path(bounds.blocklist)) if bounds.blocklist else Blocklist()

    def signature(self) -> str:
        """A hash that differs between two scopes that may refuse different URLs."""
        host_lists = map(sorted, (self.sites, self._given_hosts, self.blocklist.hosts))
        bounds = self.bounds, sites_by_bounds(self.by_site)
        return xxh3_64_hexdigest(repr((*bounds, *host_lists)).encode())

    def bounds_at(self, url: str) -> Bounds:
        site = enclosing_site(host_of(url), self.by_site)
        return self.by_site[site] if site else self.bounds

    def add_site(self, url: str, seed: str | None = None) -> None:
        """Count the URL's site among the seeds', since a seed led there."""
        self.sites.add(site_name(host_of(url)))
        self.share_bounds(url, seed)

    def share_bounds(self, url: str, seed: str | None) -> None:
        """A site that a seed leads to is crawled with it, and by default within its bounds."""
        site = site_name(host_of(url))
        if site not in self.by_site:
            self.by_site[site] = (self.bounds_at(seed) if seed else self.bounds).of_one_site()
        if self.named_sites is not None:
            self.named_sites.add(site)

    def is_waiting(self, host: str) -> bool:
        """Whether the host belongs to another site than those that this run is for."""
        if self.named_sites is None:
            return False
        site = enclosing_site(host, self.by_site)
        return site is not None and site not in self.named_sites

    def is_blocklisted(self, host: str) -> bool:
        return self.blocklist.match(f"http://{host}/") is not None

    def note_private(self, host: str) -> None:
        """Record that the host's name resolves to a private address."""
        self._resolved_private.add(host)

    def note_actions(self, keys: Iterable[int]) -> None:
        """Record the keys of links whose text or markup showed that they act."""
        self._actions.update(keys)

    def trusts(self, url: str) -> bool:
        """Whether the URL's host may have a private address."""
        return self.bounds_at(url).allow_private or host_of(url) in self._given_hosts

    def refusal(self, candidate: Candidate) -> str | None:
        """Why the URL may not be fetched. None if it may."""
        url = candidate.url
        is_inside = is_private(host_name(url)) or host_of(url) in self._resolved_private
        if is_inside and not self.trusts(url):
            return PRIVATE
        if self.blocklist.match(url):
            return BLOCKLISTED
        if any(removal.erases(url) for removal in self.removals):
            return REMOVED
        if candidate.source in GIVEN and not candidate.hops:
            return None
        bounds = self.bounds_at(url)
        if (excluded := _pattern(bounds.exclude)) and matches_glob(excluded, url):
            return EXCLUDED
        is_asked_for = candidate.source in ("query", "check") and not candidate.hops
        if is_asked_for or candidate.source == "sitemap file":
            return None
        if candidate.source == "attachment":
            return ACTS if is_action(url) else None
        return self._refusal_of_page(candidate, bounds)

    def _refusal_of_page(self, candidate: Candidate, bounds: Bounds) -> str | None:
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
        if (included := _pattern(bounds.include)) and not matches_glob(included, url):
            return NOT_INCLUDED
        if bounds.max_depth is not None and candidate.depth > bounds.max_depth:
            return TOO_DEEP
        return None


@lru_cache(maxsize=256)
def _pattern(globs: tuple[str, ...]) -> re.Pattern[str] | None:
    return glob_pattern(globs)


def stored_scope(
    store: Store, name: str, bounds: Bounds, seeds: Sequence[Request], same_site: bool = False
) -> Scope:
    """The scope of a crawler's seeds in all runs so far, changed only in what `bounds` names.

    The change is to the seeds' sites, or without seeds to all. Without a topic, a run that has
    seeds is for their sites.
    """
    saved = load_scope(store.facts, name)
    starts = [seed.url for seed in seeds if seed.source != "counterexample"]
    named = list(dict.fromkeys(site_name(host_of(url)) for url in starts))
    by_site = dict(saved.by_site)
    for site in named or by_site:
        earlier = by_site.get(site, Bounds())
        by_site[site] = bounds.applied_to(earlier).of_one_site()
    # Beyond the sites, a crawl keeps to the bounds of the seed that it last began at.
    beyond = replace(by_site[named[0]], blocklist=saved.bounds.blocklist) if named else saved.bounds
    beyond = bounds.applied_to(beyond)
    if beyond.blocklist and not Path(beyond.blocklist).exists():
        raise UsageError(
            f"this crawl's blocklist, {beyond.blocklist}, is missing; "
            "name it again with --blocklist, or go on without it with --reset-scope"
        )
    trusted = {*saved.trusted_hosts, *(host_of(seed.url) for seed in seeds if bounds.trust_seeds)}
    sites = {*saved.sites, *named}
    save_scope(store.facts, name, SavedScope(beyond, [*sites], by_site, [*trusted]))
    if named and by_site[named[0]] != bounds.of_one_site():
        notify(f"{named[0]} keeps the scope that `salticid status` shows; --reset-scope drops it.")
    scope = Scope(replace(beyond, same_site=beyond.same_site or same_site), sites, trusted, by_site)
    if named and not store.has_relevance:
        scope.named_sites = set(named)
    return scope
