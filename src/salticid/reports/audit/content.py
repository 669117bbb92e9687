"""Check for thin and duplicate pages, poor titles and descriptions, and gaps in the sitemap."""

import re
from collections import defaultdict

from salticid.core.errors import SalticidError
from salticid.core.text import UNSPACED, counted
from salticid.core.url import host_of, url_key
from salticid.net.sitemap import read_sitemap
from salticid.page.page import content_of
from salticid.reports.audit.findings import Findings
from salticid.store.folder import Store
from salticid.store.pages import PageRow

THIN_WORDS = 50
_UNSPACED = re.compile(f"[{UNSPACED}]")


def count_words(text: str) -> int:
    """In a script without spaces, two characters count as a word."""
    words = len(text.split())
    return words + len(_UNSPACED.findall(text)) // 2 if len(text) > 12 * words else words


class ContentChecks:
    """Checks pages one by one. `finish` then reports the titles and descriptions that repeat."""

    def __init__(self, findings: Findings) -> None:
        self._findings = findings
        self._shared: dict[tuple[str, str, str], list[str]] = defaultdict(list)

    def check_page(self, page: PageRow, words: int, is_html: bool) -> None:
        if page.duplicate_of:
            self._findings.add("duplicate", page.url, f"nearly the text of {page.duplicate_of}")
        elif is_html:
            if words < THIN_WORDS:
                self._findings.add("thin", page.url, f"{counted(words, 'word')} of main text")
            for part, value in (("title", page.title), ("description", page.description)):
                if value:
                    self._shared[part, host_of(page.url), value].append(page.url)
                else:
                    self._findings.add(f"missing_{part}", page.url, f"it has no {part}")

    def finish(self) -> None:
        for (part, _, value), urls in self._shared.items():
            for url in urls if len(urls) > 1 else ():
                self._findings.add(f"repeated_{part}", urls[0], f"“{value[:120]}”", url)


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
