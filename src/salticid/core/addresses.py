"""Telling a web address, and the title of a column of them, from the rest of a user's list."""

import re

# Best first. The names in our own exports are among them.
_URL_NAMES = (
    *("url", "uri", "pageurl", "target", "questionurl", "seed", "link", "href", "website"),
    *("homepage", "webaddress", "site", "address"),
)
_HOST_NAMES = ("host", "hostname", "domain", "domainname")
_LONGEST_TITLE = 30
_ANY_HOST = r"[\w-]++(?:\.[\w-]++)*+\.?|\[[\da-f:]+\]"
_LIKELY_HOST = (
    r"(?:[\w-]++\.)+(?:[^\W\d_]{2,}|xn--[\w-]+)\.?|localhost|\d+(?:\.\d+){3}|\[[\da-f:]+\]"
    r"|[a-z][\w-]*+(?=:\d)"
)
_ADDRESS = re.compile(
    rf"(?:https?://(?:[^\s/@,;]++@)?(?:{_ANY_HOST})|(?://)?(?:{_LIKELY_HOST}))"
    r"(?::\d+)?(?:[/?#]\S*)?",
    re.IGNORECASE,
)
_OTHER_SCHEME = re.compile(
    r"(?:file|ftps?|mailto|tel|javascript|about|chrome|edge|place):\S", re.IGNORECASE
)
_BULLET = re.compile(r"(?:[-*•]|\d+[.)])\s+")
_WRAPPED = re.compile(r"<(\S+)>|\[[^\]]*\]\((\S+)\)|['‘“](\S+)['’”]")


def is_web_address(text: str) -> bool:
    """With its scheme or without."""
    return _ADDRESS.fullmatch(text) is not None


def has_other_scheme(text: str) -> bool:
    """Whether it is a sound address that no crawl can start from, unlike a mistyped one."""
    return _OTHER_SCHEME.match(text) is not None


def addresses_in(cell: str) -> list[str]:
    """Empty unless the cell holds nothing else, but for a bullet, brackets or a Markdown link."""
    if is_web_address(cell) or has_other_scheme(cell):
        return [cell]
    if bullet := _BULLET.match(cell):
        cell = cell[bullet.end() :]
    if wrapped := _WRAPPED.fullmatch(cell):
        cell = wrapped[wrapped.lastindex or 0]
    words = cell.split()
    # In "a.org/my file.pdf" the second word is no address of its own.
    is_one_path = len({"/" in word for word in words}) > 1
    return words if all(map(is_web_address, words)) and not is_one_path else []


def column_rank(title: str, of_hosts: bool = False) -> int | None:
    """The lower, the surer that a column or a key of this name holds the addresses."""
    if len(title) > _LONGEST_TITLE:
        return None
    names = (*_HOST_NAMES, *_URL_NAMES) if of_hosts else (*_URL_NAMES, *_HOST_NAMES)
    plain = re.sub(r"[\W_]", "", title.lower())
    for name in (plain, plain.removesuffix("s"), plain.removesuffix("es")):
        if name in names:
            return names.index(name)
    return len(names) if re.search(r"(?:\b|_)urls?\b", title.lower()) else None
