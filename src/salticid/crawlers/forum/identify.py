"""Whether a fetched page is a board or a thread, and its title and breadcrumbs.

What is known of the whole site outweighs the classification of one page.
"""

import re

from salticid.crawlers.forum.extraction.model import Crumb
from salticid.crawlers.forum.model import ForumPageData, ForumRequest, Role
from salticid.crawlers.forum.site import ForumSite

_CUT_SHORT = ("…", "...")
_STEM = 12


def role_of_page(
    site: ForumSite, request: ForumRequest, data: ForumPageData, listed_title: str
) -> Role | None:
    """None if the page belongs to no board or thread."""
    other: Role = "index" if request.role == "thread" else "thread"
    # Where boards and threads have URLs of one form, only the page can tell.
    is_certain = request.number > 1 or (
        site.expects(request.link_type) and not site.pattern(other).fits(data.url)
    )
    is_named = bool(listed_title) and _plain(listed_title)[:_STEM] in _plain(data.window_title)
    is_likely = is_named and (site.pattern(request.role).fits(data.url) or not request.is_guess)
    if request.role == "thread":
        has_bylines = _has_bylines(data)
        if is_certain:
            # A short thread may be outweighed by a list of related ones.
            is_dated = all(post.date for post in data.posts)
            is_thread = has_bylines or (is_named and (is_dated or not data.rows))
        else:
            is_thread = has_bylines and is_likely and not data.is_list
        if data.posts and (data.kind == "thread" or is_thread):
            return "thread"
        return "index" if data.is_list and data.rows and is_named and not is_certain else None
    if data.is_list or is_certain or site.is_entry(data.url):
        return "index"
    if data.posts and (data.kind == "thread" or (is_named and _has_bylines(data))):
        return "thread"
    threads = sum(site.role_of(link.url) == "thread" for link in data.links if link.in_main)
    return "index" if is_likely and threads > 1 else None


def better_title(listed: str, data: ForumPageData, trusts_page: bool = False) -> str:
    """Choose between a list's title, which may be cut short or labelled, and the page's own."""
    own, plain = data.title, _plain(listed)
    if not plain:
        return own or listed
    if listed.endswith(_CUT_SHORT):
        return own if _plain(own).startswith(plain[:-1]) else listed
    is_confirmed = plain in _plain(data.window_title) or plain in _plain(own)
    if is_confirmed or not own:
        return own if _plain(own).startswith(plain) and _is_cut(listed, own) else listed
    is_better = trusts_page or _plain(own) in plain or not any(map(str.isalpha, listed))
    return own if is_better else listed


def trail_above(site: ForumSite, data: ForumPageData, title: str) -> list[Crumb]:
    """The breadcrumbs between the entry and the page."""
    crumbs = data.crumbs
    entry = next((at for at, c in enumerate(crumbs) if c.url and site.is_entry(c.url)), None)
    if entry is None:
        crumbs = [crumb for crumb in crumbs if not (crumb.url and site.entry.startswith(crumb.url))]
    else:
        crumbs = crumbs[entry + 1 :]
    while crumbs and _is_own(site, crumbs[-1], data, title):
        crumbs = crumbs[:-1]
    return crumbs


def linked_board(site: ForumSite, data: ForumPageData) -> list[Crumb]:
    """Breadcrumbs for a thread that shows none, if it links to exactly one board."""
    links = [link for link in data.links if link.text and site.role_of(link.url) == "index"]
    links = [link for link in links if link.in_main] or links
    return [Crumb(link.text, link.url) for link in links] if len(links) == 1 else []


def _is_own(site: ForumSite, crumb: Crumb, data: ForumPageData, title: str) -> bool:
    if crumb.url is None or site.key("index", crumb.url) == site.key("index", data.url):
        return True
    role, text = site.role_of(crumb.url), _plain(crumb.text)
    if role == "index" and not data.is_list:
        return False
    is_cut = crumb.text.endswith(_CUT_SHORT) and _plain(title).startswith(text[:-1])
    return role == "thread" or is_cut or text == _plain(title)


def _is_cut(listed: str, whole: str) -> bool:
    """Whether `listed` stops in the middle of a word."""
    return whole.startswith(listed) and whole[len(listed) : len(listed) + 1].isalnum()


def _has_bylines(data: ForumPageData) -> bool:
    signed = sum(bool(post.author and (post.date or post.id)) for post in data.posts)
    return 2 * signed >= len(data.posts)


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))
