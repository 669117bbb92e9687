"""Tell whether a response is a challenge, a login page or a soft 404.

Such a page is short, and names itself in its title, its heading or its first sentences.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from selectolax.lexbor import LexborNode

from salticid.core.fetch import CHALLENGE, LOGIN, MISSING, BlockPage, Response
from salticid.page.blocking.addresses import is_login_url
from salticid.page.document import Document
from salticid.page.page import ParsedPage, parse

LONGEST_BLOCK_PAGE = 2000
"""In characters of main text, which on a block page may be the site's own boilerplate."""
_LONGEST_NOTICE = 1200
"""The most that it may say if only its words give it away."""
_LONGEST_REMARK = 600

_TITLE_BREAK = re.compile(r" [-\u2013—·•»«/>]+ | ?(?:[|\uff5c]|::) ?|: ")
_SENTENCE_BREAK = re.compile(r"[.!?] |[\n\t。\uff01]")
_ORNAMENTS = " .!?…:-\"'()[]¡"
_LONGEST_STATEMENT = 200
_OPENING_SENTENCES = 4
_LONGEST_PREAMBLE = 120

_CHALLENGE_HEADERS = {
    "cf-mitigated": "Cloudflare",
    "x-amzn-waf-action": "AWS WAF",
    "x-vercel-mitigated": "Vercel",
    "sg-captcha": "SiteGround",
}
# Sucuri sends its test as a 307 that leads nowhere.
_REFUSALS = (307, 401, 403, 405, 429, 503)


def find_block_page(page: ParsedPage, is_refusal: bool = False) -> BlockPage | None:
    """A block page is short, so most pages are cleared by the length of their text alone."""
    if len(page.text) > LONGEST_BLOCK_PAGE or (document := page.document) is None:
        return None
    short = _ShortPage(page, document, is_refusal)
    for reason, sign_in in ((CHALLENGE, _challenge_in), (LOGIN, _login_in), (MISSING, _missing_in)):
        if evidence := sign_in(short):
            return None if page.is_discussion() else BlockPage(reason, evidence)
    return None


def block_page_in_success(page: ParsedPage, response: Response) -> BlockPage | None:
    """The block page that a 2xx response really is, if it is one."""
    return _block_page_in_headers(response) or find_block_page(page)


def block_page_in_error(response: Response, page_type: type[ParsedPage]) -> BlockPage | None:
    """The block page that a response of another status is, if it is one."""
    block_page = _block_page_in_headers(response)
    if block_page or response.status not in _REFUSALS or response.redirect_target():
        return block_page
    block_page = _block_page_in_body(response, page_type)
    if block_page and (block_page.reason == CHALLENGE or response.status == 403):
        return block_page
    return BlockPage(LOGIN, "HTTP 401") if response.status == 401 else None


def _block_page_in_headers(response: Response) -> BlockPage | None:
    for name, value in response.headers:
        if name in _CHALLENGE_HEADERS and value.lower() in ("challenge", "captcha"):
            return BlockPage(CHALLENGE, _CHALLENGE_HEADERS[name])
    return None


def _block_page_in_body(response: Response, page_type: type[ParsedPage]) -> BlockPage | None:
    if "html" not in (response.header("content-type") or "html"):
        return None
    try:
        return find_block_page(parse(response, page_type), is_refusal=True)
    except Exception:  # a body that cannot be read leaves the status to speak
        return None


class _ShortPage:
    """What a short page says of itself, in lower case and without surrounding punctuation."""

    def __init__(self, page: ParsedPage, document: Document, is_refusal: bool) -> None:
        self.page = page
        self.document = document
        self.is_refusal = is_refusal
        self.length = len(page.text)
        headings = document.tree.tags("h1")
        names = f"{document.title[:300]}|{headings[0].text()[:300] if headings else ''}"
        self.names = _tidy(_TITLE_BREAK.split(" ".join(names.split())))
        """The parts of its title and of its first heading."""
        self.opening = _tidy(_opening(page.text)) if self.length <= _LONGEST_NOTICE else []
        """Its first sentences."""

    def claims(self) -> list[str]:
        """Its names, and its first sentences if it has little more."""
        if self.length <= _LONGEST_REMARK:
            return [*self.names, *self.opening]
        return self.names if self.length <= _LONGEST_NOTICE else []


def _first_match(pattern: re.Pattern[str], statements: Iterable[str]) -> str | None:
    """Quote the first statement that fits whole. One that only holds the words is about them."""
    said = next(filter(pattern.fullmatch, statements), None)
    return said and f"it says “{said[:80]}”"


def _opening(text: str) -> Iterable[str]:
    passed = 0
    for sentence in _SENTENCE_BREAK.split(text, _OPENING_SENTENCES)[:_OPENING_SENTENCES]:
        if passed <= _LONGEST_PREAMBLE:
            yield sentence
        passed += len(sentence)


def _tidy(statements: Iterable[str]) -> list[str]:
    tidied = (each.strip(_ORNAMENTS).lower().replace("\u2019", "'") for each in statements)
    return [each for each in tidied if 0 < len(each) <= _LONGEST_STATEMENT]


# Only what stands on the test itself. These vendors put other scripts into ordinary pages.
_VENDORS = {
    "_cf_chl_opt": "Cloudflare",
    "cf-browser-verification": "Cloudflare",
    "__cf_chl_": "Cloudflare",
    'data-translate="block_headline"': "Cloudflare",
    "anubis_challenge": "Anubis",
    "/.within.website/x/cmd/anubis/": "Anubis",
    "captcha-delivery.com/c.js": "DataDome",
    "captcha-delivery.com/i.js": "DataDome",
    "px-captcha": "HUMAN",
    "Incapsula incident ID": "Imperva",
    "window.gokuProps": "AWS WAF",
    "sec-if-cpt-container": "Akamai",
    "bm-verify=": "Akamai",
    "ddos-guard/js-challenge": "DDoS-Guard",
    "/.well-known/sgcaptcha/": "SiteGround",
    "sucuri_cloudproxy_js": "Sucuri",
}
_CHALLENGE_STATEMENT = re.compile(
    r"(?:please |we(?:'re| are| need to| must| just need to) )?(?:"
    r"(?:checking|verifying) (?:your browser|if the site connection is secure|your connection).*"
    r"|(?:verify(?:ing)?|confirm|prove|mak(?:e|ing) sure) (?:that )?you(?:'re| are) "
    r"(?:(?:a )?human|not a (?:ro)?bot).*"
    r"|wait while (?:your request is being verified|we (?:verify|check) your browser).*"
    r"|are you (?:a )?(?:human|robot|bot)|(?:human|bot|browser) verification|robot check"
    r"|client challenge|pardon our interruption|(?:complete|solve) the (?:captcha|security check).*"
    r"|enable javascript and cookies to continue|our systems have detected unusual traffic.*"
    r"|(?:bitte )?bestätigen sie,? dass sie (?:ein mensch|kein roboter) sind"
    r"|ihr browser wird (?:über|ge)prüft.*|vérification de votre navigateur.*"
    r"|(?:veuillez )?(?:vérifi|confirm|prouv)e[rz] que vous (?:êtes (?:un )?humain|n'êtes pas).*"
    r"|(?:comprobando|verificando) (?:su|tu|o seu|seu) navegador.*"
    r"|(?:verifi|confirm)\w+ que (?:usted )?(?:es|eres|você é) (?:un ser |un |um )?humano"
    r"|проверка (?:вашего )?браузера.*|(?:подтвердите,? что )?вы не робот|请?(?:完成)?人机验证"
    r"|正在(?:检查|验证)您的浏览器.*|ロボットではないことを確認.*)"
)
_CAPTCHA = (
    ".g-recaptcha,.h-captcha,.cf-turnstile,.smart-captcha,altcha-widget,.frc-captcha,"
    "img[src*=captcha i],iframe[src*=captcha i]"
)
_FIELDS = (
    "textarea:not([name*=captcha i]),select,input:not([type=hidden i],[type=submit i],"
    "[type=button i],[type=checkbox i],[name*=captcha i],[id*=captcha i])"
)
_MACHINERY = re.compile(r"<(?:script|form|noscript|iframe|meta[^>]{1,40}refresh)", re.IGNORECASE)
_MOST_CHALLENGE_LINKS = 12
_LONGEST_CAPTCHA_TEXT = 300


def _challenge_in(short: _ShortPage) -> str | None:
    """Evidence that a page tests for a browser or a person. Such a page has no navigation."""
    if len(short.page.links) > _MOST_CHALLENGE_LINKS:
        return None
    tree, html = short.document.tree, short.document.html
    if not (short.is_refusal or _MACHINERY.search(html)):
        return None
    for mark, vendor in _VENDORS.items():
        if mark in html and mark not in short.page.text:
            return vendor
    if said := _first_match(_CHALLENGE_STATEMENT, short.claims()):
        return said
    is_bare = short.length <= _LONGEST_CAPTCHA_TEXT
    if is_bare and tree.css_first(_CAPTCHA) and not tree.css_first(_FIELDS):
        return "it shows a captcha and nothing else"
    return None


_PREFACE = (
    r"(?:(?:w?h?oo+ps|ups|uh.oh|(?:we(?:'re| are) )?sorry|unfortunately|it (?:looks like|seems)"
    r"|but|http|error|404|fehler|leider|erreur|désolée?|lo sentimos|errore?|fout|błąd|ошибка"
    r"|извините|к сожалению|抱歉|对不起|很抱歉)\W{0,4}){0,4}"
)
_THING = r"(?:web ?)?(?:page|file|document|url|article|product|post|item|topic|thread|content)"
_MISSING_STATEMENT = re.compile(
    rf"{_PREFACE}(?:not found|no such {_THING}|(?:invalid|unknown) (?:topic|thread)(?: specified)?"
    rf"|(?:(?:the|this|that) )?(?:requested |specified )?{_THING} "
    r"(?:(?:that )?you\b.{0,40} |/\S* )?"
    r"(?:(?:was |is )?not found|(?:could|can) ?n[o']?t be found|can't be found|wasn't found"
    r"|does ?n[o']t (?:seem to )?exist|no longer exists|is no longer available)"
    r"(?: on this server| any ?more| here|,? or .*)?"
    rf"|(?:we )?(?:could|can) ?n?[o']?t (?:seem to )?find (?:that|the|this) {_THING}.*"
    r"|(?:\w+ ){0,2}(?:seite|datei) (?:.{0,40} )?"
    r"(?:nicht gefunden(?: werden)?|existiert nicht(?: mehr)?)"
    r"|(?:\w+ )?page (?:.{0,40} )?(?:introuvable|non trouvée|n'existe (?:pas|plus))"
    r"|(?:\w+ )?p[aá]gina (?:.{0,40} )?(?:(?:no|não) (?:\w+ )?(?:encontrada|existe)"
    r"|non (?:è stata )?(?:trovata|esiste)|niet gevonden|bestaat niet)"
    r"|nie znaleziono strony|strona nie (?:istnieje|została znaleziona)|stránka nenalezena"
    r"|sidan (?:hittades inte|kunde inte hittas)|sayfa bulunamad.|halaman tidak ditemukan"
    r"|(?:\w+ ){0,2}(?:страниц[аы]|сторінк[ау]) не (?:найдена|существует|знайден[ао])"
    r"|.{0,8}(?:页面|頁面|网页)(?:不存在|未找到|没有找到).{0,8}|找不到.{0,4}(?:页面|頁面|网页|網頁)"
    r"|.{0,6}ページ[がは]見つかりません(?:でした)?"
    r"|.{0,6}페이지를 찾을 수 없습니다|الصفحة غير موجودة"
    r")(?:\W{1,4}(?:error )?404(?: error)?)?"
)
_ERROR_NUMBER = re.compile(r"(?:http )?(?:error )?404(?: error)?")
_ABOUT_MISSING_PAGES = re.compile(r"404|not.?found", re.IGNORECASE)
_LONGEST_BARE_NOTICE = 300


def _missing_in(short: _ShortPage) -> str | None:
    """Evidence that a successful response says that there is no such page."""
    if short.is_refusal:
        return None
    # At such an address, a page that has more to say is the entry of a manual.
    is_topic = _ABOUT_MISSING_PAGES.search(short.document.url) is not None
    if short.length > (_LONGEST_BARE_NOTICE if is_topic else _LONGEST_NOTICE):
        return None
    if said := _first_match(_MISSING_STATEMENT, short.claims()):
        return said
    if is_topic:
        return None
    body = short.document.tree.body
    if body and "error404" in body.attrs.sget("class"):  # WordPress, in any language
        return "it is the site's error page"
    return (
        _first_match(_ERROR_NUMBER, short.names) if short.length <= _LONGEST_BARE_NOTICE else None
    )


_LOG_IN = (
    r"\b(?:log|sign)(?:ged|ed)?[- ]?(?:in|on)\b|anmeld(?:en|ung)|angemeldet|einloggen|eingeloggt"
    r"|connexion|connect(?:er|é|ez-vous)|inici(?:ar?|e|o de) sesión|\baccedi|inloggen|zaloguj"
    r"|logowanie|logga in|giriş yap|войти|войдите|авториз\w+|登录|登入|ログイン|로그인"
)
_LOGIN_NAME = re.compile(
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


def _login_in(short: _ShortPage) -> str | None:
    """Evidence that a page offers nothing but a login. A login box in its margin is none."""
    document = short.document
    fields = document.tree.tags("input")
    passwords = [f for f in fields if f.attrs.sget("type").lower() == "password"][:_MOST_FORMS]
    forms = [form for field in passwords if (form := _login_form(field))]
    if forms and (is_login_url(document.url) or _first_match(_LOGIN_NAME, short.names)):
        return "it shows a login form"
    central = [form for form in forms if not _is_in_margin(form)]
    is_bare = short.length <= _LONGEST_BARE_DEMAND and len(forms) == len(passwords)
    is_plain = any(map(_OF_THIS_PAGE.search, short.opening[:1]))
    if (central or is_bare or is_plain) and (demand := _demand(short.opening)):
        return f"it says “{demand[:80]}”"
    if any(_stands_alone(form, short) for form in central):
        return "it shows a login form and nothing else"
    return "it forwards to a login page" if _forwards_to_login(short) else None


def _forwards_to_login(short: _ShortPage) -> bool:
    if short.length > _LONGEST_BESIDE or is_login_url(short.document.url):
        return False
    found = _FORWARD.search(short.document.html, 0, _FORWARD_WITHIN)
    target = found and short.document.target(found[1])
    return bool(target and is_login_url(target))


def says_login(anchor: str) -> bool:
    """Whether a link's text promises a login page."""
    return _LOGIN_NAME.fullmatch(anchor.strip().lower()) is not None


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


def _stands_alone(form: LexborNode, short: _ShortPage) -> bool:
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


def _ancestors(node: LexborNode) -> Iterator[LexborNode]:
    while (parent := node.parent) is not None and parent.tag not in ("body", "html"):
        yield parent
        node = parent
