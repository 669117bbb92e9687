"""The audit's checks and their findings: bad URLs, and gaps in the sitemap."""

from collections import defaultdict
from typing import NamedTuple

from salticid.core import blocking
from salticid.core.errors import SalticidError
from salticid.core.url import host_of, url_key
from salticid.net.sitemap import read_sitemap
from salticid.page.blocking.addresses import redirects_to_home
from salticid.page.page import content_of
from salticid.reports.types import Finding
from salticid.store.folder import Store
from salticid.store.link_map import LinkMap

SEVERITIES = ("error", "warning")
PAGES_LISTED = 50

_TOO_MANY = "too many redirects"
# Such a page may be fine in a browser.
_NOT_BROKEN = ("HTTP 403", "HTTP 429", "HTTP 999", "too large")
_CHECK_OF_REASON = {
    blocking.MISSING: "soft_404",
    blocking.CHALLENGE: "challenge",
    blocking.LOGIN: "login_wall",
}


class Check(NamedTuple):
    """How a check is shown, and how grave its findings are."""

    group: str
    severity: str
    title: str


CHECKS = {
    "broken": Check("Bad URLs", "error", "Broken links"),
    "soft_404": Check("Bad URLs", "error", "Soft 404s"),
    "redirect_loop": Check("Bad URLs", "error", "Redirect loops"),
    "redirect_chain": Check("Bad URLs", "warning", "Redirect chains"),
    "malformed": Check("Bad URLs", "error", "Malformed links"),
    "challenge": Check("Walls", "warning", "Challenges for browsers"),
    "login_wall": Check("Walls", "warning", "Behind a login"),
    "tls": Check("Protocols", "error", "TLS faults"),
    "mixed_content": Check("Protocols", "error", "Mixed content"),
    "insecure_password": Check("Protocols", "error", "Passwords over plain HTTP"),
    "blocklisted": Check("Suspicious links", "error", "Hosts on your blocklist"),
    "misleading_text": Check("Suspicious links", "warning", "Text that names another domain"),
    "look_alike": Check("Suspicious links", "warning", "Look-alike hosts"),
    "punycode": Check("Suspicious links", "warning", "Punycode hosts"),
    "bare_address": Check("Suspicious links", "warning", "Bare addresses"),
    "hidden_link": Check("Suspicious links", "warning", "Hidden links"),
    "program": Check("Suspicious links", "warning", "Programs to download"),
    "thin": Check("Content", "warning", "Thin pages"),
    "duplicate": Check("Content", "warning", "Duplicate pages"),
    "missing_title": Check("Content", "warning", "Missing titles"),
    "repeated_title": Check("Content", "warning", "Repeated titles"),
    "missing_description": Check("Content", "warning", "Missing descriptions"),
    "repeated_description": Check("Content", "warning", "Repeated descriptions"),
    "unlinked": Check("Sitemap", "warning", "In the sitemap, but linked from nowhere"),
    "unlisted": Check("Sitemap", "warning", "Linked, but not in the sitemap"),
}


class Findings:
    """Collects findings: one for each check and URL, however many pages show it."""

    def __init__(self) -> None:
        self._found: dict[tuple[str, str], Finding] = {}

    def add(self, check: str, url: str, evidence: str, page: str | None = None) -> Finding:
        if (check, url) not in self._found:
            self._found[check, url] = {
                "check": check,
                "severity": CHECKS[check].severity,
                "url": url,
                "evidence": evidence,
                "pages": [],
                "page_count": 0,
            }
        finding = self._found[check, url]
        if page:
            _add_page(finding, page)
        return finding

    def withdraw(self, finding: Finding) -> None:
        self._found.pop((finding["check"], finding["url"]), None)

    def listed(self) -> list[Finding]:
        """The findings in the order of the checks, and within one, the most widespread first."""
        order = {check: place for place, check in enumerate(CHECKS)}
        return sorted(self._found.values(), key=lambda f: (order[f["check"]], -f["page_count"]))


def _add_page(finding: Finding, page: str) -> None:
    """Count a page that shows the finding. All calls for one page must come together."""
    pages = finding["pages"]
    if pages and pages[-1] == page:
        return
    finding["page_count"] += 1
    pages[PAGES_LISTED - 1 :] = []
    pages.append(page)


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
                _add_page(finding, page)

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
            if why in (blocking.CHALLENGED, blocking.LAPSED, blocking.LOGIN_WANTED):
                faults.pop(host, None)
                check = "challenge" if why == blocking.CHALLENGED else "login_wall"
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
                self._add("soft_404", key, first.url, blocking.TO_HOME.evidence)


def compare_sitemap(
    store: Store, pages: dict[int, str], linked: set[int], findings: Findings
) -> None:
    """Compare HTML pages, given as URLs by key, with the sitemaps of hosts that have one."""
    listed = _listed_in_sitemaps(store)
    hosts = {host_of(url) for url in listed.values()}
    for key, url in pages.items():
        if key in listed and key not in linked and not url.endswith(f"//{host_of(url)}/"):
            findings.add("unlinked", url, "no stored page links to it")
        elif key not in listed and host_of(url) in hosts:
            findings.add("unlisted", url, "no sitemap lists it")


def _listed_in_sitemaps(store: Store) -> dict[int, str]:
    rows = store.db.execute(
        "SELECT max(responses.id) FROM urls JOIN responses USING (key)"
        " WHERE state != 'queued' AND state = 'read' AND reason IS NULL AND status = 200"
        " GROUP BY key"
    )
    listed: dict[int, str] = {}
    for (number,) in rows.fetchall():
        try:
            response = store.archive.read(number)
            sitemap = read_sitemap(content_of(response, "sitemap"), response.url)
        except SalticidError:
            continue
        listed |= {url_key(url): url for url in sitemap.pages}
    return listed
