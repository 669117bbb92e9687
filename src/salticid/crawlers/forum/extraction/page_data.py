"""The forum crawler's `extract`: all that the crawler needs of one page."""

import re
from urllib.parse import urlencode

from salticid.crawlers.forum.extraction.page import ForumAwarePage
from salticid.crawlers.forum.extraction.template import Template
from salticid.crawlers.forum.model import ExtractMeta, ForumPageData
from salticid.page.document import Document

_PERIOD = re.compile(r"\b(?:days?|weeks?|months?|years?|tagen?|wochen?|monate?n?|jours?|mois)\b")
_OLDER = re.compile(r"(?:show|view) older (?:items|threads|topics)|ältere \w+ anzeigen", re.I)
_ALL_TIME = re.compile(r"\b(?:all|any|beginning|alle|anfang|tou[st]|début)\b")


def extract(page: ForumAwarePage, meta: ExtractMeta) -> ForumPageData:
    data = ForumPageData(page.url, page.title, page.links, page.language)
    document, view = page.document, page.forum_view(meta.template)
    if document is None or view is None:
        return data
    data.kind, data.thread_chance = view.kind, view.kind_scores["thread"]
    data.title, data.crumbs, data.pager = view.title, view.breadcrumbs, view.pager
    if meta.role != "index" or not data.is_list:
        data.posts = view.read_posts()
    if meta.role != "thread" or data.is_list:
        data.rows, data.totals = view.rows, view.totals
        data.all_time_url = _all_time_url(document) or _older_threads_url(page)
        if data.all_time_url and data.kind == "other" and data.crumbs:
            data.kind = "index"  # with nothing recent in it
    data.learned, data.version = view.learn_template(Template()), meta.template.version()
    return data


def _all_time_url(document: Document) -> str | None:
    """If a menu limits the list to a period, the URL that chooses all time."""
    for menu in document.tree.css("select[name]"):
        options = [(option, option.text().lower()) for option in menu.css("option")]
        periods = [option for option, text in options if _PERIOD.search(text)]
        whole = [option for option, text in options if _ALL_TIME.search(text)]
        is_limited = any("selected" in each.attributes and each not in whole for each in periods)
        if len(periods) > 1 and whole and is_limited:
            choice = urlencode({menu.attrs.sget("name"): whole[-1].attrs.sget("value")})
            return f"{document.url}{'&' if '?' in document.url else '?'}{choice}"
    return None


def _older_threads_url(page: ForumAwarePage) -> str | None:
    """A link below the last recent thread that adds a parameter to this very page."""
    links = (link.url for link in page.links if _OLDER.fullmatch(link.text))
    return next((url for url in links if url.startswith(page.url) and url != page.url), None)
