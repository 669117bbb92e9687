"""Pages that call themselves a success, and say that there is no such page."""

import re

from salticid.page.blocking.short_page import LONGEST_NOTICE, ShortPage, first_match

_PREFACE = (
    r"(?:(?:w?h?oo+ps|ups|uh.oh|(?:we(?:'re| are) )?sorry|unfortunately|it (?:looks like|seems)"
    r"|but|http|error|404|fehler|leider|erreur|désolée?|lo sentimos|errore?|fout|błąd|ошибка"
    r"|извините|к сожалению|抱歉|对不起|很抱歉)\W{0,4}){0,4}"
)
_THING = r"(?:web ?)?(?:page|file|document|url|article|product|post|item|topic|thread|content)"
_STATEMENT = re.compile(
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
_NUMBER = re.compile(r"(?:http )?(?:error )?404(?: error)?")
_ABOUT_IT = re.compile(r"404|not.?found", re.IGNORECASE)
_LONGEST_BARE = 300


def missing_in(short: ShortPage) -> str | None:
    if short.is_refusal:
        return None
    # At such an address, a page that has more to say is the entry of a manual.
    is_topic = _ABOUT_IT.search(short.document.url) is not None
    if short.length > (_LONGEST_BARE if is_topic else LONGEST_NOTICE):
        return None
    if said := first_match(_STATEMENT, short.claims()):
        return said
    if is_topic:
        return None
    body = short.document.tree.body
    if body and "error404" in body.attrs.sget("class"):  # WordPress, in any language
        return "it is the site's error page"
    return first_match(_NUMBER, short.names) if short.length <= _LONGEST_BARE else None
