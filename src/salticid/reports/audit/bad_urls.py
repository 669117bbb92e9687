"""Find broken URLs, soft 404s and bad redirects, and the pages that link to them."""

from collections import defaultdict

from salticid.core.blocking import (
    CHALLENGE,
    CHALLENGED,
    LAPSED,
    LOGIN,
    LOGIN_WANTED,
    MISSING,
    TO_HOME,
)
from salticid.page.blocking.addresses import redirects_to_home
from salticid.reports.audit.findings import Findings, add_page
from salticid.reports.types import Finding
from salticid.store.folder import Store
from salticid.store.link_map import LinkMap

_TOO_MANY = "too many redirects"
# Such a page may be fine in a browser.
_NOT_BROKEN = ("HTTP 403", "HTTP 429", "HTTP 999", "too large")
_CHECK_OF_REASON = {MISSING: "soft_404", CHALLENGE: "challenge", LOGIN: "login_wall"}


class BadUrls:
    """Finds the bad URLs in the queue's records. Give it every link, and then call `finish`."""

    def __init__(self, store: Store, links: LinkMap, findings: Findings) -> None:
        self._store = store
        self._links = links
        self._findings = findings
        self._by_key: dict[int, list[Finding]] = defaultdict(list)
        self._found_by_link: set[int] = set()
        self._find_failures()
        self._find_dead_hosts()
        self._find_redirects()

    def add_link(self, page: str, key: int, destination: int) -> None:
        for each in {key, destination}:
            for finding in self._by_key.get(each, ()):
                add_page(finding, page)

    def finish(self) -> None:
        """Withdraw the findings for URLs that no page links to any longer."""
        for key in self._found_by_link:
            for finding in self._by_key.get(key, ()):
                if not finding["page_count"]:
                    self._findings.withdraw(finding)

    def _add(self, check: str, key: int, url: str, evidence: str) -> None:
        self._by_key[key].append(self._findings.add(check, url, evidence))

    def _find_failures(self) -> None:
        rows = self._store.db.execute(
            "SELECT key, url, source, reason, detail FROM urls"
            " WHERE state != 'queued' AND state = 'failed'"
        )
        for key, url, source, reason, detail in rows:
            if source in ("link", "check"):
                self._found_by_link.add(key)
            if reason == _TOO_MANY:
                self._add("redirect_loop", key, url, "its redirects never end")
            elif reason in _CHECK_OF_REASON:
                self._add(_CHECK_OF_REASON[reason], key, url, detail or reason)
            elif reason not in _NOT_BROKEN:
                self._add("broken", key, url, f"{reason} ({detail})" if detail else reason)

    def _find_dead_hosts(self) -> None:
        """Report the queued URLs of suspended hosts, unless the host only refused the crawler."""
        suspensions = self._store.hosts.suspensions()
        faults = {host: why for host, why in suspensions.items() if not why.startswith("it ")}
        for host, why in suspensions.items():
            if why in (CHALLENGED, LAPSED, LOGIN_WANTED):
                faults.pop(host, None)
                check = "challenge" if why == CHALLENGED else "login_wall"
                self._findings.add(check, host, f"the whole host is set aside: {why}")
        rows = self._store.db.execute("SELECT key, url, host FROM urls WHERE state = 'queued'")
        for key, url, host in rows if faults else ():
            if host in faults:
                self._add("tls" if "TLS" in faults[host] else "broken", key, url, faults[host])

    def _find_redirects(self) -> None:
        links = self._links
        targets = {links.key(hop.target) for key, hop in links.redirects.items()}
        for key, first in links.redirects.items():
            chain = links.chain(key)
            last = chain[-1].target
            if key in targets or links.key(last) in self._by_key:
                continue
            if len(chain) > 1:
                route = " → ".join(hop.target for hop in chain)
                self._add("redirect_chain", key, first.url, f"{len(chain)} redirects: {route}")
            if redirects_to_home(first.url, last):
                self._add("soft_404", key, first.url, TO_HOME.evidence)
