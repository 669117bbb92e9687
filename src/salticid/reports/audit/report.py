"""Run the audit, in one pass over the pages and one over their links, and show it as HTML."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from typing import Literal, cast

from salticid.core.blocklist import Blocklist
from salticid.core.errors import SalticidError
from salticid.core.text import UNSPACED, counted, timestamp
from salticid.core.url import host_name, host_of, site_of
from salticid.page.page import ParsedPage, parse
from salticid.reports.audit.checks import CHECKS, SEVERITIES, BadUrls, Findings, compare_sitemap
from salticid.reports.audit.markup import MarkupFindings, SuspiciousLinks, inspect_markup
from salticid.reports.rendering import render
from salticid.reports.types import AuditedPage, AuditReport, CheckResult
from salticid.store.folder import Store
from salticid.store.link_map import LinkMap
from salticid.store.pages import PageFilter, PageRow

_BOUNDS = (50, 200, 500, 1_000, 3_000)
_BANDS = ("under 50", "50 to 199", "200 to 499", "500 to 999", "1,000 to 2,999", "3,000 or more")
_SHOWN = 500
_THIN_WORDS = 50
_UNSPACED = re.compile(f"[{UNSPACED}]")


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


def as_html(report: AuditReport) -> str:
    return render("audit.html", report=report, tallies=tallies(report), shown=_SHOWN)


class Audit:
    """One audit of a collection. `run` returns its report."""

    def __init__(self, store: Store, blocklist: Blocklist) -> None:
        self._store = store
        self._blocklist = blocklist
        self._findings = Findings()
        self._links = LinkMap(store.db)
        self._bad_urls = BadUrls(store, self._links, self._findings)
        self._suspicious = SuspiciousLinks(_own_sites(store))
        self._link_schemes: Counter[str] = Counter()
        self._pages: list[AuditedPage] = []
        self._html_pages: dict[int, str] = {}
        self._urls_by_label: dict[tuple[str, str, str], list[str]] = defaultdict(list)

    def run(self) -> AuditReport:
        for page in self._store.pages.rows(PageFilter()):
            if not page.gone_at:
                self._check_page(page)
        for (part, _, value), urls in self._urls_by_label.items():
            for url in urls if len(urls) > 1 else ():
                self._findings.add(f"repeated_{part}", urls[0], f"“{value[:120]}”", url)
        compare_sitemap(self._store, self._html_pages, self._check_links(), self._findings)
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
            "protocols": {
                "schemes": self._tally("scheme"),
                "http_versions": self._tally("http_version"),
                "link_schemes": dict(self._link_schemes.most_common()),
            },
            "pages": self._pages,
        }

    def _tally(self, name: Literal["scheme", "http_version"]) -> dict[str, int]:
        return dict(Counter(filter(None, (page[name] for page in self._pages))).most_common())

    def _check_page(self, page: PageRow) -> None:
        key, words = self._links.key(page.url), _count_words(page.text)
        version, markup = self._reread(page)
        scheme = page.url.partition(":")[0]
        self._pages.append(
            {"url": page.url, "words": words, "scheme": scheme, "http_version": version}
        )
        if page.duplicate_of:
            self._findings.add("duplicate", page.url, f"nearly the text of {page.duplicate_of}")
        elif markup:
            self._html_pages[key] = page.url
            self._check_content(page, words)
        if markup:
            self._check_markup(page.url, markup)

    def _reread(self, page: PageRow) -> tuple[str | None, MarkupFindings | None]:
        try:
            response = self._store.archive.read(page.response)
            document = parse(response, ParsedPage).document
        except SalticidError:  # its WARC file was moved away
            return None, None
        version = response.version if page.url.startswith("http") else None
        return version, inspect_markup(document) if document else None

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

    def _check_links(self) -> set[int]:
        """Returns the keys of the URLs that another page links to."""
        linked = set()
        faults: dict[str, list[tuple[str, str]]] = {}
        for _, page, links in self._links.links():
            own = self._links.key(page)
            for url, _ in links:
                key = self._links.key(url)
                destination = self._links.destination(key)
                self._bad_urls.add_link(page, key, destination)
                if destination != own:
                    linked.add(destination)
                if url not in faults:
                    faults[url] = self._faults_of(url)
                for check, evidence in faults[url]:
                    self._findings.add(check, url, evidence, page)
        return linked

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
