"""Pages that ask for a login and offer nothing else."""

import re
from itertools import pairwise

from selectolax.lexbor import LexborNode

from salticid.page.blocking.addresses import is_login_url
from salticid.page.blocking.short_page import ShortPage, first_match
from salticid.page.document import Document

_LOG_IN = (
    r"\b(?:log|sign)(?:ged|ed)?[- ]?(?:in|on)\b|anmeld(?:en|ung)|angemeldet|einloggen|eingeloggt"
    r"|connexion|connect(?:er|é|ez-vous)|inici(?:ar?|e|o de) sesión|\baccedi|inloggen|zaloguj"
    r"|logowanie|logga in|giriş yap|войти|войдите|авториз\w+|登录|登入|ログイン|로그인"
)
_NAME = re.compile(
    r"(?:(?:please|user|members?|customer|account|client|staff|secure|se|bitte|用户|会员) ?)?"
    rf"(?:{_LOG_IN}|вход|entrar|acceder|authentication)"
    r"(?: (?:required|page|form|się|(?:to|or|and|bei|à|en|в|на) .{1,40}))?"
)
_MENTION = re.compile(_LOG_IN)
_DEMAND = re.compile(
    r"\b(?:you (?:must|need to|have to)|requires?|required|please|only|expired|permission"
    r"|to (?:view|see|read|access|continue)|müssen|musst|bitte|devez|veuillez|debes?|devi)\b"
    r"|необходимо|пожалуйста|请先|必要|필요"
)
# A guest may read such a page, and only has to log in to do more.
_TO_DO_MORE = re.compile(
    r"\b(?:reply|comments?|create|start|to post|vote|rate|review|buy|order|prices?|download|edit"
    r"|forgot\w*"
    r"|antworten|erstellen|kommentar\w*|répondre|créer|commentaire|responder|comentar\w*)\b"
)
_OF_THIS_PAGE = re.compile(r"to (?:view|see|access) this (?:page|forum|board)")
_GREETING = re.compile(r"\b(?:guest|gast|invité|invitado|гость)$")
_REGISTERS = re.compile(r"regist|sign.?up", re.IGNORECASE)
_PASSWORD = "input[type=password i]"
_TYPED = "input:not([type]),input[type=text i],input[type=email i],input[type=tel i],textarea"
_MARGIN_TAGS = ("aside", "nav", "header", "footer", "dialog")
_MARGIN_NAME = re.compile(r"side|header|footer|nav|menu|modal|popup|drop|widget|quick|top|hidden")
_UNSEEN = re.compile(r"display: ?none")
_FORWARD = re.compile(r"""content=["']?\d\s*;\s*url=["']?([^"'>\s]+)""", re.IGNORECASE)
_FORWARD_WITHIN = 2000
_MOST_FORMS = 8
_MOST_TYPED = 3
_LONGEST_BESIDE = 150
_LONGEST_WITH_MARGINS = 800
_MOST_LINKS_BESIDE = 6
_LONGEST_BARE_DEMAND = 300


def login_in(short: ShortPage) -> str | None:
    """Evidence that it is a login page. A login box in the margin of any page is not."""
    document = short.document
    passwords = _passwords(document)
    forms = [form for field in passwords if (form := _login_form(field))]
    if forms and (is_login_url(document.url) or first_match(_NAME, short.names)):
        return "it shows a login form"
    central = [form for form in forms if not _is_in_margin(form)]
    is_bare = short.length <= _LONGEST_BARE_DEMAND and len(forms) == len(passwords)
    is_plain = any(map(_OF_THIS_PAGE.search, short.opening[:1]))
    if (central or is_bare or is_plain) and (demand := _demand(short.opening)):
        return f"it says “{demand[:80]}”"
    if any(_stands_alone(form, short) for form in central):
        return "it shows a login form and nothing else"
    return "it forwards to a login page" if _forwards_to_login(short) else None


def _forwards_to_login(short: ShortPage) -> bool:
    if short.length > _LONGEST_BESIDE or is_login_url(short.document.url):
        return False
    found = _FORWARD.search(short.document.html, 0, _FORWARD_WITHIN)
    target = found and short.document.target(found[1])
    return bool(target and is_login_url(target))


def says_login(anchor: str) -> bool:
    """Whether a link's text promises a login page."""
    return _NAME.fullmatch(anchor.strip().lower()) is not None


def _passwords(document: Document) -> list[LexborNode]:
    fields = document.tree.tags("input")
    return [each for each in fields if each.attrs.sget("type").lower() == "password"][:_MOST_FORMS]


def _demand(sentences: list[str]) -> str | None:
    for before, sentence in pairwise(["", *sentences]):
        asks = _MENTION.search(sentence) and _DEMAND.search(sentence)
        if asks and not (_TO_DO_MORE.search(sentence) or _GREETING.search(before)):
            return sentence
    return None


def _login_form(password: LexborNode) -> LexborNode | None:
    """None for a form that registers, or changes a password."""
    form = next((node for node in _ancestors(password) if node.tag == "form"), password.parent)
    if form is None or len(form.css(_PASSWORD)) > 1 or len(form.css(_TYPED)) > _MOST_TYPED:
        return None
    return form


def _stands_alone(form: LexborNode, short: ShortPage) -> bool:
    """Whether the form is all that the page offers, judged by structure and so in any language."""
    shown = sum(len(block.text) for block in short.document.layout.blocks)
    if shown > _LONGEST_WITH_MARGINS or _REGISTERS.search(short.document.title):
        return False
    own = form.text()
    beside = " ".join(line for line in short.page.text.splitlines() if line not in own)
    links = sum(link.in_main for link in short.page.links)
    if len(beside) > _LONGEST_BESIDE or links > _MOST_LINKS_BESIDE:
        return False
    others = (each for each in short.document.tree.css("form") if not each.css_first(_PASSWORD))
    return all(map(_is_in_margin, others))


def _is_in_margin(form: LexborNode) -> bool:
    for node in (form, *_ancestors(form)):
        name = " ".join(map(node.attrs.sget, ("id", "class"))).lower()
        if "hidden" in node.attrs or _UNSEEN.search(node.attrs.sget("style")):
            return True
        if node.tag in _MARGIN_TAGS or _MARGIN_NAME.search(name):
            return True
    return False


def _ancestors(start: LexborNode) -> list[LexborNode]:
    found = []
    node = start.parent
    while node is not None and node.tag not in ("body", "html"):
        found.append(node)
        node = node.parent
    return found
