"""What a page turned out to be, and what it is called. The site's word outweighs one page's."""

import re

from salticid.crawlers.forum.extraction.model import Crumb
from salticid.crawlers.forum.model import ForumPageData, ForumRequest, Role
from salticid.crawlers.forum.site import GUESSED, Site

_CUT_SHORT = ("…", "...")
_STEM = 12


def role_of_page(
    site: Site, lead: ForumRequest, sight: ForumPageData, listed_title: str
) -> Role | None:
    """None if it is no page of a board or thread."""
    other: Role = "index" if lead.role == "thread" else "thread"
    # Where boards and threads have URLs of one form, only the page can tell.
    is_certain = lead.number > 1 or (
        site.expects(lead.clue) and not site.pattern(other).fits(sight.url)
    )
    is_named = bool(listed_title) and _plain(listed_title)[:_STEM] in _plain(sight.window_title)
    is_likely = is_named and (
        site.pattern(lead.role).fits(sight.url) or not lead.clue.startswith(GUESSED)
    )
    if lead.role == "thread":
        is_signed = _has_bylines(sight)
        if is_certain:
            # A short thread may be outweighed by a list of related ones.
            is_dated = all(post.date for post in sight.posts)
            is_thread = is_signed or (is_named and (is_dated or not sight.rows))
        else:
            is_thread = is_signed and is_likely and not sight.is_list
        if sight.posts and (sight.kind == "thread" or is_thread):
            return "thread"
        return "index" if sight.is_list and sight.rows and is_named and not is_certain else None
    if sight.is_list or is_certain or site.is_entry(sight.url):
        return "index"
    if sight.posts and (sight.kind == "thread" or (is_named and _has_bylines(sight))):
        return "thread"
    threads = sum(site.role_of(link.url) == "thread" for link in sight.links if link.in_main)
    return "index" if is_likely and threads > 1 else None


def better_title(listed: str, sight: ForumPageData, trusts_page: bool = False) -> str:
    """A list may cut a title short or add a label to it; a page may add the site's name."""
    own, plain = sight.title, _plain(listed)
    if not plain:
        return own or listed
    if listed.endswith(_CUT_SHORT):
        return own if _plain(own).startswith(plain[:-1]) else listed
    is_confirmed = plain in _plain(sight.window_title) or plain in _plain(own)
    if is_confirmed or not own:
        return own if _plain(own).startswith(plain) and _is_cut(listed, own) else listed
    is_better = trusts_page or _plain(own) in plain or not any(map(str.isalpha, listed))
    return own if is_better else listed


def trail_above(site: Site, sight: ForumPageData, title: str) -> list[Crumb]:
    """The breadcrumbs between the entry and the page."""
    crumbs = sight.crumbs
    entry = next((at for at, c in enumerate(crumbs) if c.url and site.is_entry(c.url)), None)
    if entry is None:
        crumbs = [crumb for crumb in crumbs if not (crumb.url and site.entry.startswith(crumb.url))]
    else:
        crumbs = crumbs[entry + 1 :]
    while crumbs and _is_own(site, crumbs[-1], sight, title):
        crumbs = crumbs[:-1]
    return crumbs


def linked_board(site: Site, sight: ForumPageData) -> list[Crumb]:
    """A trail for a thread without one, if it links to a single board."""
    links = [link for link in sight.links if link.text and site.role_of(link.url) == "index"]
    links = [link for link in links if link.in_main] or links
    return [Crumb(link.text, link.url) for link in links] if len(links) == 1 else []


def _is_own(site: Site, crumb: Crumb, sight: ForumPageData, title: str) -> bool:
    if crumb.url is None or site.key("index", crumb.url) == site.key("index", sight.url):
        return True
    role, text = site.role_of(crumb.url), _plain(crumb.text)
    if role == "index" and not sight.is_list:
        return False
    is_cut = crumb.text.endswith(_CUT_SHORT) and _plain(title).startswith(text[:-1])
    return role == "thread" or is_cut or text == _plain(title)


def _is_cut(listed: str, whole: str) -> bool:
    """Whether `listed` stops in the middle of a word."""
    return whole.startswith(listed) and whole[len(listed) : len(listed) + 1].isalnum()


def _has_bylines(sight: ForumPageData) -> bool:
    signed = sum(bool(post.author and (post.date or post.id)) for post in sight.posts)
    return 2 * signed >= len(sight.posts)


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))
