"""The forum crawler's `extract`: all that it needs of a page that may be a forum's."""

import re
from urllib.parse import urlencode

from salticid.crawlers.forum.extraction.model import Template
from salticid.crawlers.forum.extraction.page import ForumAwarePage
from salticid.crawlers.forum.extraction.template import edition_of
from salticid.crawlers.forum.model import ForumPageData, Hint
from salticid.page.document import Document

_PERIOD = re.compile(r"\b(?:days?|weeks?|months?|years?|tagen?|wochen?|monate?n?|jours?|mois)\b")
_OLDER = re.compile(r"(?:show|view) older (?:items|threads|topics)|ältere \w+ anzeigen", re.I)
_ALL_TIME = re.compile(r"\b(?:all|any|beginning|alle|anfang|tou[st]|début)\b")


def extract(page: ForumAwarePage, meta: Hint) -> ForumPageData:
    sight = ForumPageData(page.url, page.title, page.links, page.language)
    document, view = page.document, page.forum_view(meta.template)
    if document is None or view is None:
        return sight
    sight.kind, sight.thread_chance = view.kind, view.kind_scores["thread"]
    sight.title, sight.crumbs, sight.pager = view.title, view.breadcrumbs, view.pager
    if meta.role != "index" or not sight.is_list:
        sight.posts = view.read_posts()
    if meta.role != "thread" or sight.is_list:
        sight.rows, sight.totals = view.read_listing(), view.totals
        sight.wider = _wider_view(document) or _older_items(page)
        if sight.wider and sight.kind == "other" and sight.crumbs:
            sight.kind = "index"  # with nothing recent in it
    sight.lesson, sight.edition = view.learn_template(Template()), edition_of(meta.template)
    return sight


def _wider_view(document: Document) -> str | None:
    """Where a menu of periods is set to one of them, the URL that chooses all time."""
    for menu in document.tree.css("select[name]"):
        options = [(option, option.text().lower()) for option in menu.css("option")]
        periods = [option for option, text in options if _PERIOD.search(text)]
        whole = [option for option, text in options if _ALL_TIME.search(text)]
        is_limited = any("selected" in each.attributes and each not in whole for each in periods)
        if len(periods) > 1 and whole and is_limited:
            choice = urlencode({menu.attrs.sget("name"): whole[-1].attrs.sget("value")})
            return f"{document.url}{'&' if '?' in document.url else '?'}{choice}"
    return None


def _older_items(page: ForumAwarePage) -> str | None:
    """A link below the last recent thread that adds a parameter to this very page."""
    links = (link.url for link in page.links if _OLDER.fullmatch(link.text))
    return next((url for url in links if url.startswith(page.url) and url != page.url), None)
