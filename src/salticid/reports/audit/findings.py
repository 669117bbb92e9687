"""The checks of an audit, and what they find."""

from typing import NamedTuple

from salticid.reports.types import Finding

SEVERITIES = ("error", "warning")
PAGES_LISTED = 50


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
            add_page(finding, page)
        return finding

    def withdraw(self, finding: Finding) -> None:
        self._found.pop((finding["check"], finding["url"]), None)

    def listed(self) -> list[Finding]:
        """The findings in the order of the checks, and within one, the most widespread first."""
        order = {check: place for place, check in enumerate(CHECKS)}
        return sorted(self._found.values(), key=lambda f: (order[f["check"]], -f["page_count"]))


def add_page(finding: Finding, page: str) -> None:
    """Count a page that shows the finding. All calls for one page must come together."""
    pages = finding["pages"]
    if pages and pages[-1] == page:
        return
    finding["page_count"] += 1
    pages[PAGES_LISTED - 1 :] = []
    pages.append(page)
