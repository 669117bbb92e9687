"""The URLs that the user gave: queueing them, and saying why none could be fetched."""

from collections.abc import Iterable, Sequence

import msgspec

from salticid.core.blocking import CHALLENGE, FORBIDDEN, LOGIN
from salticid.core.crawl import FIRST, Candidate, Source
from salticid.core.settings import Bounds
from salticid.core.url import host_of, origin_of, url_key
from salticid.engine.run import Run
from salticid.engine.scope import BARRED, NOT_TEXT, PRIVATE, Scope, site_name
from salticid.store.folder import Store
from salticid.store.urls import NOINDEX, UrlEntry

_REMEDIES = {
    BARRED: "start from a page that it allows, or ask the site's owner",
    PRIVATE: "pass --allow-private to go there",
    NOT_TEXT: "start from a web page, a PDF or plain text",
    LOGIN: "if you have a login there, pass fresh cookies with --cookies",
    FORBIDDEN: "if you have a login there, pass fresh cookies with --cookies",
    CHALLENGE: "salticid does not solve those, so ask the site's owner to let it in",
}


def remembered_bounds(store: Store, command: str, asked: Bounds, is_resumed: bool) -> Bounds:
    """A bare command keeps the bounds of the last one."""
    if is_resumed and asked == Bounds():
        asked = msgspec.convert(store.facts.get(f"{command}.bounds", {}), Bounds)
    store.facts.put(f"{command}.bounds", asked)
    return asked


def open_scope(
    store: Store, command: str, bounds: Bounds, seeds: Sequence[str], others: Sequence[str] = ()
) -> Scope:
    """The sites of all seeds so far. The hosts of `others` were given too, but are no sites."""
    sites = store.facts.get(f"{command}.sites", [])
    trusted = [*seeds, *others] if bounds.trust_seeds else []
    hosts = {*store.facts.get(f"{command}.hosts", []), *map(host_of, trusted)}
    store.facts.put(f"{command}.hosts", sorted(hosts))
    return Scope(bounds, [*sites, *(site_name(host_of(seed)) for seed in seeds)], hosts)


def queue_seeds(parts: Run, urls: Iterable[str], source: Source, score: float = FIRST) -> None:
    """Put URLs at the head of the queue, unless they were fetched before."""
    given = {url_key(url): url for url in urls}
    # If all failed before, giving them again can only mean: try again.
    is_retry = not any(_was_read(parts.urls.destination(key)) for key in given)
    for key, url in given.items():
        seed, entry = Candidate(key, url, source=source, score=score), parts.urls.get(key)
        if entry and entry.state == "queued":
            if not entry.candidate.hops:
                parts.frontier.update([seed])
        elif entry is None or is_retry or (entry.state == "skipped" and entry.reason != NOINDEX):
            if entry and entry.reason == BARRED and is_retry:
                parts.store.hosts.forget_robots(origin_of(url))
            parts.frontier.add([seed])


def why_none_was_fetched(parts: Run, seeds: Sequence[str]) -> str | None:
    """None if a seed was fetched, or if the first still waits its turn."""
    if not seeds or any(_was_read(parts.urls.destination(url_key(seed))) for seed in seeds):
        return None
    cause = why_not_fetched(parts, seeds[0])
    if cause is None:
        return None
    opening = "cannot fetch" if len(seeds) == 1 else f"none of the {len(seeds)} seeds came; first"
    return f"{opening} {seeds[0]}: {cause}"


def why_not_fetched(parts: Run, url: str) -> str | None:
    """The cause and the remedy. None if the URL was fetched, or still waits its turn."""
    entry = parts.urls.destination(url_key(url))
    if entry is None or entry.state == "fetched":
        return None
    reached = entry.candidate.url
    opening = "" if reached == url else f"it leads to {reached}: "
    if entry.state == "queued":
        trouble = parts.scheduler.troubles.get(host_of(reached))
        if trouble and ";" in trouble.cause:  # it has its own remedy
            return f"{opening}{trouble.cause}"
        return trouble and f"{opening}{trouble.cause}; {_host_remedy(reached, trouble.cause)}"
    cause = f"{entry.reason} ({entry.detail})" if entry.detail else entry.reason
    return f"{opening}{cause}; {_REMEDIES.get(entry.reason or '', 'check the address')}"


def _host_remedy(url: str, cause: str) -> str:
    if "certificate" in cause:
        return "if you trust its issuer, name that one's certificate in SSL_CERT_FILE"
    if "robots.txt" in cause:
        return "nothing may be fetched until that is mended, so try again later"
    if url.startswith("https") and "name" not in cause:
        return "check the address, or try it with http://"
    return "check the address and your connection"


def _was_read(entry: UrlEntry | None) -> bool:
    return entry is not None and (entry.state == "fetched" or entry.reason == NOINDEX)
