"""The links on a page that may lead toward a forum's entry, or show that it is one."""

import re
from collections import defaultdict

from salticid.core.page import Link
from salticid.core.url import host_name, origin_of, site_of
from salticid.crawlers.forum.model import ForumPageData
from salticid.crawlers.forum.patterns.fields import fields_of, identity, shape_of

_FORUM = re.compile(
    r"forum|\bfor(?:en|os?)\b|fórum|\b(?:message ?)?boards?\b|discuss|communi(?:ty|dad|dade)"
    r"|\bbbs\b|communauté|\btalk\b|\bq ?& ?a\b|форум|论坛|論壇|社区|掲示板|フォーラム|게시판",
    re.IGNORECASE,
)
_DIRECTORY = re.compile(
    r"(?:all |view |browse )?(?:categories|forums?|boards|tags|kategorien|foren|catégories"
    r"|categor[ií]as|foros?|разделы|форумы?)(?: (?:list|index|home))?|(?:board )?index",
    re.IGNORECASE,
)
_ACCOUNT = re.compile(r"log[-_ ]?in|sign[-_ ]?(?:in|up)|regist|account|password", re.IGNORECASE)
_SHORT_ANCHOR = 40
_LEAST_IN_GROUP = 3


def crumbs_above(sight: ForumPageData) -> list[str]:
    """Outermost first."""
    own = identity(sight.url)
    urls = (crumb.url for crumb in sight.crumbs if crumb.url)
    return [url for url in urls if identity(url) != own and _is_on_site(url, sight)]


def folders_above(sight: ForumPageData, linked: bool) -> list[str]:
    """The folders that the page lies in, outermost first: those that it links to, or the rest."""
    links = {identity(link.url): link.url for link in reversed(sight.links)}
    origin = origin_of(sight.url)
    path = sight.url.removeprefix(origin).partition("?")[0]
    folders = [origin + path[: slash.end()] for slash in re.finditer("/", path)]
    if not path.endswith("/") and "?" in sight.url:
        folders.append(origin + path)
    keys = {identity(folder): folder for folder in reversed(folders)}
    keys.pop(identity(sight.url), None)
    return [links.get(key, keys[key]) for key in reversed(keys) if (key in links) == linked]


def directories(sight: ForumPageData) -> list[str]:
    """The links that are named as a list of all boards is."""
    return [link.url for link in _signs(sight) if _DIRECTORY.fullmatch(link.text)]


def ways_in(sight: ForumPageData) -> list[str]:
    """The links that speak of a forum, plainest first."""
    links = [link for link in _signs(sight) if _FORUM.search(f"{link.text} {link.url}")]
    links.sort(key=lambda link: (not _FORUM.search(link.text), len(link.url)))
    return [link.url for link in links]


def menu(sight: ForumPageData) -> list[str]:
    """The site's other sections."""
    links = sorted(_signs(sight), key=lambda link: (link.in_main, link.url.count("/")))
    return [link.url for link in links]


def claims_forum(sight: ForumPageData) -> bool:
    """Whether a page that was judged no list calls itself a forum all the same."""
    words = f"{sight.url} {sight.window_title} {sight.title}"
    return not sight.is_list and _FORUM.search(words) is not None


def alike_links(sight: ForumPageData) -> list[list[str]]:
    """Links of one shape with many words, as the titles in a list are. The wordiest come first."""
    groups: dict[str, list[Link]] = defaultdict(list)
    host = fields_of(sight.url).host
    for link in sight.links:
        if (
            _is_wordy(link.text)
            and fields_of(link.url).host == host
            and not _ACCOUNT.search(link.url)
        ):
            groups[shape_of(link.url)].append(link)
    ranked = sorted(groups.values(), key=lambda links: -sum(len(link.text) for link in links))
    return [[link.url for link in links] for links in ranked if len(links) >= _LEAST_IN_GROUP]


def _is_wordy(text: str) -> bool:
    """As a title is, and a date or a count is not."""
    return sum(map(str.isalpha, text)) > 2 * sum(map(str.isdigit, text))


def _signs(sight: ForumPageData) -> list[Link]:
    return [
        link
        for link in sight.links
        if len(link.text) <= _SHORT_ANCHOR and _is_on_site(link.url, sight)
        if not _ACCOUNT.search(f"{link.text} {link.url}")
    ]


def _is_on_site(url: str, sight: ForumPageData) -> bool:
    one, other = host_name(url), host_name(sight.url)
    return one == other or site_of(one) == site_of(other)
