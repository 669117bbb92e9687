"""Run the audit, in one pass over the pages and one over their links, and show it as HTML."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from typing import Literal, NamedTuple, cast

from salticid.core import fetch
from salticid.core.blocklist import Blocklist
from salticid.core.errors import SalticidError
from salticid.core.text import UNSPACED, counted, timestamp
from salticid.core.url import host_name, host_of, site_of, url_key
from salticid.net.sitemap import read_sitemap
from salticid.page.blocking.addresses import redirects_to_home
from salticid.page.page import content_of
from salticid.reports.audit.link_check import Unchecked
from salticid.reports.audit.markup import MarkupFindings, SuspiciousLinks, inspect_markup
from salticid.reports.audit.pages import SitePage, site_pages
from salticid.reports.rendering import render
from salticid.reports.types import AuditedPage, AuditReport, CheckResult, Finding
from salticid.store.folder import Store
from salticid.store.link_map import LinkMap
from salticid.store.pages import PageRow

SEVERITIES = ("error", "warning")
PAGES_LISTED = 50

_TOO_MANY = "too many redirects"
# Such a page may be fine in a browser.
_NOT_BROKEN = ("HTTP 403", "HTTP 429", "HTTP 999", "too large")
_CHECK_OF_REASON = {
    fetch.MISSING: "soft_404",
    fetch.CHALLENGE: "challenge",
    fetch.LOGIN: "login_wall",
}
_BOUNDS = (50, 200, 500, 1_000, 3_000)
_BANDS = ("under 50", "50 to 199", "200 to 499", "500 to 999", "1,000 to 2,999", "3,000 or more")
_SHOWN = 500
_THIN_WORDS = 50
_UNSPACED = re.compile(f"[{UNSPACED}]")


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
        self._find_failures()
        self._find_dead_hosts()
        self._find_redirects()

    def add_link(self, page: str, key: int) -> None:
        for finding in self._by_key.get(key, ()):
            _add_page(finding, page)

    def has_finding(self, key: int) -> bool:
        return key in self._by_key

    def finish(self) -> None:
        """Withdraw the findings for URLs that no page, seed or sitemap names."""
        query = "SELECT key FROM urls WHERE source NOT IN ('link', 'check') AND NOT hops"
        named = {key for (key,) in self._store.db.execute(query)}
        for key in self._by_key.keys() - named:
            for finding in self._by_key[key]:
                if not finding["page_count"]:
                    self._findings.withdraw(finding)

    def _add(self, check: str, key: int, url: str, evidence: str) -> None:
        self._by_key[key].append(self._findings.add(check, url, evidence))

    def _find_failures(self) -> None:
        rows = self._store.db.execute(
            "SELECT key, url, reason, detail FROM urls WHERE state != 'queued' AND state = 'failed'"
        )
        for key, url, reason, detail in rows:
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
            if why in (fetch.CHALLENGED, fetch.LAPSED, fetch.LOGIN_WANTED):
                faults.pop(host, None)
                check = "challenge" if why == fetch.CHALLENGED else "login_wall"
                self._findings.add(check, host, f"the whole host is set aside: {why}")
        rows = self._store.db.execute("SELECT key, url, host FROM urls WHERE state = 'queued'")
        for key, url, host in rows if faults else ():
            if host in faults:
                self._add("tls" if "TLS" in faults[host] else "broken", key, url, faults[host])

    def _find_redirects(self) -> None:
        """A finding names the address as a page wrote it, which is what its author must mend."""
        links, at_ends = self._links, dict(self._by_key)
        for key, first in links.redirects.items():
            chain = links.chain(key)
            last = chain[-1].target
            if key in at_ends:
                continue
            for end in at_ends.get(links.key(last), ()):
                is_loop = end["check"] == "redirect_loop"
                evidence = end["evidence"] if is_loop else f"it leads to {last}: {end['evidence']}"
                self._add(end["check"], key, first.url, evidence)
            if key in self._by_key:
                continue
            if len(chain) > 1:
                route = " → ".join(hop.target for hop in chain)
                self._add("redirect_chain", key, first.url, f"{len(chain)} redirects: {route}")
            if redirects_to_home(first.url, last):
                self._add("soft_404", key, first.url, fetch.TO_HOME.evidence)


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


def tallies(report: AuditReport) -> dict[str, dict[str, int]]:
    """The statistics that are shown beside the findings, by heading."""
    bands = Counter(bisect_right(_BOUNDS, page["words"]) for page in report["pages"])
    protocols = report["protocols"]
    return {
        "Pages by words of main text": {band: bands[place] for place, band in enumerate(_BANDS)},
        "Pages by scheme": protocols["schemes"],
        "Pages by HTTP version": protocols["http_versions"],
        "Links by scheme": protocols["link_schemes"],
    }


def unchecked_note(report: AuditReport) -> str | None:
    """A sentence on the links that may be broken for all that the audit knows."""
    counts = report["unchecked"]
    kinds = ", ".join(f"{kind} ({count:,})" for kind, count in counts.items())
    urls = counted(sum(counts.values()), "linked URL")
    return f"{urls} went unchecked, and may be broken: {kinds}." if counts else None


def as_html(report: AuditReport) -> str:
    unchecked = unchecked_note(report)
    return render(
        "audit.html", report=report, tallies=tallies(report), unchecked=unchecked, shown=_SHOWN
    )


class Audit:
    """One audit of a collection. `run` returns its report."""

    def __init__(self, store: Store, blocklist: Blocklist) -> None:
        self._store = store
        self._blocklist = blocklist
        self._findings = Findings()
        self._links = LinkMap(store.db)
        self._bad_urls = BadUrls(store, self._links, self._findings)
        own_sites = _own_sites(store)
        self._suspicious = SuspiciousLinks(own_sites)
        self._unchecked = Unchecked(store, self._links, own_sites)
        self._linked: set[int] = set()
        """The keys of the URLs that another page links to."""
        self._url_faults: dict[str, list[tuple[str, str]]] = {}
        self._link_schemes: Counter[str] = Counter()
        self._pages: list[AuditedPage] = []
        self._html_pages: dict[int, str] = {}
        self._urls_by_label: dict[tuple[str, str, str], list[str]] = defaultdict(list)

    def run(self) -> AuditReport:
        for page in site_pages(self._store):
            if page.row:
                self._check_page(page, page.row)
            if page.document:
                self._check_markup(page.url, inspect_markup(page.document))
            self._check_links(page)
        for (part, _, value), urls in self._urls_by_label.items():
            for url in urls if len(urls) > 1 else ():
                self._findings.add(f"repeated_{part}", urls[0], f"“{value[:120]}”", url)
        compare_sitemap(self._store, self._html_pages, self._linked, self._findings)
        self._bad_urls.finish()
        findings = self._findings.listed()
        by_check = Counter(finding["check"] for finding in findings)
        by_severity = Counter(finding["severity"] for finding in findings)
        checks = [
            {"check": name, **check._asdict(), "count": by_check[name]}
            for name, check in CHECKS.items()
        ]
        return {
            "collection": self._store.folder.resolve().name,
            "made_at": timestamp(),
            "counts": {severity: by_severity[severity] for severity in SEVERITIES},
            "checks": cast(list[CheckResult], checks),
            "findings": findings,
            "unchecked": dict(self._unchecked.counts.most_common()),
            "protocols": {
                "schemes": self._tally("scheme"),
                "http_versions": self._tally("http_version"),
                "link_schemes": dict(self._link_schemes.most_common()),
            },
            "pages": self._pages,
        }

    def _tally(self, name: Literal["scheme", "http_version"]) -> dict[str, int]:
        return dict(Counter(filter(None, (page[name] for page in self._pages))).most_common())

    def _check_page(self, page: SitePage, row: PageRow) -> None:
        words, scheme = _count_words(row.text), page.url.partition(":")[0]
        version = page.response.version if page.response and scheme.startswith("http") else None
        self._pages.append(
            {"url": page.url, "words": words, "scheme": scheme, "http_version": version}
        )
        if row.duplicate_of:
            self._findings.add("duplicate", page.url, f"nearly the text of {row.duplicate_of}")
        elif page.document:
            self._html_pages[self._links.key(page.url)] = page.url
            self._check_content(row, words)

    def _check_content(self, page: PageRow, words: int) -> None:
        if words < _THIN_WORDS:
            self._findings.add("thin", page.url, f"{counted(words, 'word')} of main text")
        for part, value in (("title", page.title), ("description", page.description)):
            if value:
                self._urls_by_label[part, host_of(page.url), value].append(page.url)
            else:
                self._findings.add(f"missing_{part}", page.url, f"it has no {part}")

    def _check_markup(self, url: str, markup: MarkupFindings) -> None:
        add = self._findings.add
        self._link_schemes.update(markup.schemes)
        for fault in markup.faults:
            add(*fault, url)
        for anchor in markup.outward:
            for check, evidence in self._suspicious.of_anchor(url, anchor):
                add(check, anchor.url, evidence, url)

    def _check_links(self, page: SitePage) -> None:
        own = self._links.key(page.url)
        for url, _ in page.links:
            self._check_answer(page.url, url, is_loaded=False)
            if (destination := self._links.destination(self._links.key(url))) != own:
                self._linked.add(destination)
            if url not in self._url_faults:
                self._url_faults[url] = self._faults_of(url)
            for check, evidence in self._url_faults[url]:
                self._findings.add(check, url, evidence, page.url)
        for url in page.loaded():
            self._check_answer(page.url, url, is_loaded=True)

    def _check_answer(self, page: str, url: str, is_loaded: bool) -> None:
        key = self._links.key(url)
        self._bad_urls.add_link(page, key)
        if not self._bad_urls.has_finding(key):
            self._unchecked.add(url, is_loaded)

    def _faults_of(self, url: str) -> list[tuple[str, str]]:
        faults = list(self._suspicious.of_url(url))
        if entry := self._blocklist.match(url):
            faults.append(("blocklisted", f"your blocklist names {entry}"))
        return faults


def _count_words(text: str) -> int:
    """In a script without spaces, two characters count as a word."""
    words = len(text.split())
    return words + len(_UNSPACED.findall(text)) // 2 if len(text) > 12 * words else words


def _own_sites(store: Store) -> set[str]:
    """The sites that the crawls started from."""
    rows = store.db.execute("SELECT url FROM pages WHERE depth = 0 AND url LIKE 'http%'")
    return {site_of(host_name(url)) for (url,) in rows}
