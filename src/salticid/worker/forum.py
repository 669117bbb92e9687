"""The study of a page that may be a forum's."""

import re
from urllib.parse import urlencode

from salticid.model.forum import Template
from salticid.model.forum_crawl import Hint, Sight
from salticid.page.document import Document
from salticid.page.forum.template import edition_of
from salticid.page.page import ParsedPage

_LOGIN = re.compile(
    r"\b(?:log|sign)(?:ged|ed)?[-_ ]?(?:in|on)\b|anmeld|einlogg|connexion|connect(?:er|é)"
    r"|iniciar sesión|войти|авториз|登录|ログイン",
    re.IGNORECASE,
)
_DEMAND = re.compile(
    r"\b(?:must|need to|have to|required?s?|please|members only|only members|permission|müssen"
    r"|bitte|devez|debes?)\b|необходимо|请先|必要",
    re.IGNORECASE,
)
_TO_WRITE = re.compile(
    r"\b(?:reply|comment|create|start|to post|antworten|erstellen|répondre|créer|responder)\b",
    re.IGNORECASE,
)
_NOTICE_LENGTH = 1500
_PERIOD = re.compile(r"\b(?:days?|weeks?|months?|years?|tagen?|wochen?|monate?n?|jours?|mois)\b")
_ALL_TIME = re.compile(r"\b(?:all|any|beginning|alle|anfang|tou[st]|début)\b")


def study(page: ParsedPage, hint: Hint) -> Sight:
    sight = Sight(page.url, page.title, page.links, page.language)
    document, view = page.document, page.forum_view(hint.template)
    if document is None or view is None:
        return sight
    sight.kind, sight.thread_chance = view.kind, view.kind_scores["thread"]
    sight.title, sight.crumbs, sight.pager = view.title, view.breadcrumbs, view.pager
    if hint.role != "index" or not sight.is_list:
        sight.posts = view.read_posts()
    if hint.role != "thread" or sight.is_list:
        sight.rows, sight.totals = view.read_listing(), view.totals
        sight.wider = _wider_view(document)
    sight.is_wall = _is_wall(page, document, sight)
    sight.lesson, sight.edition = view.learn_template(Template()), edition_of(hint.template)
    return sight


def _is_wall(page: ParsedPage, document: Document, sight: Sight) -> bool:
    """Many forums have a login form on every page, so it must be all that the page is for."""
    is_signed = any(post.author and (post.date or post.id) for post in sight.posts)
    if (sight.is_list and sight.rows) or is_signed or len(page.text) > _NOTICE_LENGTH:
        return False
    has_form = document.tree.css_first("input[type=password]") is not None
    is_named = _LOGIN.search(f"{page.title} {page.url.partition('?')[0]}") is not None
    if sight.kind == "thread":
        return is_named and has_form
    demands = (
        line for line in page.text.splitlines() if _LOGIN.search(line) and _DEMAND.search(line)
    )
    return (is_named and (has_form or not sight.is_list)) or any(
        not _TO_WRITE.search(line) for line in demands
    )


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
