"""Pages that test whether the visitor is a browser, or a person."""

import re

from salticid.page.blocking.short_page import ShortPage, first_match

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
_STATEMENT = re.compile(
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
_MOST_LINKS = 12
_LONGEST_CAPTCHA_TEXT = 300


def challenge_in(short: ShortPage) -> str | None:
    """Evidence that it is a challenge. Such a page has none of the site's navigation."""
    if len(short.page.links) > _MOST_LINKS:
        return None
    tree = short.document.tree
    if not (short.is_refusal or _MACHINERY.search(short.document.html)):
        return None
    if vendor := _vendor(short):
        return vendor
    if said := first_match(_STATEMENT, short.claims()):
        return said
    is_bare = short.length <= _LONGEST_CAPTCHA_TEXT
    if is_bare and tree.css_first(_CAPTCHA) and not tree.css_first(_FIELDS):
        return "it shows a captcha and nothing else"
    return None


def _vendor(short: ShortPage) -> str | None:
    html = short.document.html
    for mark, vendor in _VENDORS.items():
        if mark in html and mark not in short.page.text:
            return vendor
    return None
