"""Reading people's names out of a byline, and leaving its other words."""

import re
from datetime import UTC, datetime

from salticid.page.dates import find_date

MAX_AUTHORS = 30
_MAX_NAME = 100
_MAX_WORDS = 5
_BY = "by|von|par|por|door|av|af|di|przez|oleh|author|autorin|autor"
_LABELS = "authors?|autor(?:in|en|innen|[ae]|es|ka)?|auteure?s?|texte?|tekst|yazar|авторы?|текст"
BY = re.compile(
    rf"(?<![^\s|·•(])(?:(?:{_BY})(?:\s*:\s*|\s+)|(?:{_LABELS})\s*:\s*)"
    r"|(?:作者|记者|記者|著者|撰文|文)\s*[:：/／]\s*",
    re.IGNORECASE,
)
# What may stand before "by". Any other word makes a sentence of it, or credits a photograph.
_WRITTEN = re.compile(
    r"(?:^|[\d|·•\n,–—-]|\b(?:written|posted|published|submitted|post|story|words|article|[ap]m"
    r"|geschrieben|veröffentlicht|publiziert|verfasst|erstellt|gepostet|\w*beitrag|artikel|text"
    r"|kommentar|bericht|interview|analyse|uhr|écrit|publié|rédigé|posté|escrito|publicado|scritto"
    r"|geschreven|geplaatst|skrivet|skrevet|napisane|opublikowane|ditulis))[\s.:]*$",
    re.IGNORECASE,
)
_OTHER_CREDIT = re.compile(
    r"(?:photo|foto|image|bild|illustr|review|check|edit|power|sponsor|translat|übersetz)\w*\W*$",
    re.IGNORECASE,
)
_JOINTS = "and|und|et|y|e|en|och|og|i|и|&"
_BETWEEN_NAMES = re.compile(rf"\s*[,;、]\s*(?:and |& )?|\s+(?:{_JOINTS})\s+")
_JOINT_ALONE = re.compile(rf"\s*\n(,|{_JOINTS})\s*\n")
_END_OF_NAMES = re.compile(r"\s[-–—/]\s|[|·•(\[\n@»]|\s\d|\w+:|(?<=\w{4})\. ")
_SMALL_WORDS = "von van der den de del della da di du dos la le ter ten zu al el bin"
_PARTICLES = frozenset(_SMALL_WORDS.split())
# Words of posts, buttons and captions, which are capitalized as names are.
_NO_NAME = re.compile(
    r"\b(?:The|By|My|Our|Your|More|About|All|Share|Follow|Posts?|Articles?|Author|Editor|Writer"
    r"|Manager|Director|Reporter|Correspondent|Contributor|Expert|Founder|Senior|Staff|News|Bio"
    r"|Die|Das|Ein|Eine|Über|Mehr|Alle|Autor\w*|Redakt\w+|Korrespondent\w*|Beiträge|Artikel"
    r"|Tous|Voir|Rédaction|Redacción|Redazione|Redactie)\b"
)
_JUNK = re.compile(r"://|@|www\.|^\W*(?:\d|$)|\{\{|^(?:admin\w*|user|null|none|unknown)$", re.I)


def after_by(text: str) -> list[str] | None:
    """The names after "by" in any of its languages. None if the text has no such word."""
    names: list[str] | None = None
    for by in BY.finditer(text):
        before = text[max(by.start() - 40, 0) : by.start()]
        if _WRITTEN.search(before) and not _OTHER_CREDIT.search(before):
            return names_in(text[by.end() :], may_be_one_word=True)
        names = []
    return names


def names_in(text: str, may_be_one_word: bool = False) -> list[str]:
    """The names that a text opens with. A line break in it is the end of an element."""
    text = _JOINT_ALONE.sub(r" \1 ", text).strip().partition("\n")[0]
    if any(map(str.isdecimal, text)) and (found := find_date(text, datetime.now(UTC))):
        text = text[: found.start]
    parts = _BETWEEN_NAMES.split(_END_OF_NAMES.split(text, maxsplit=1)[0].strip())[:MAX_AUTHORS]
    names: list[str] = []
    for part in parts:
        name = _leading_name(part)
        if is_personal(name):
            names.append(name)
        elif not (names and _is_degree(part)):
            break
        if name != part.rstrip(" ."):
            break
    if not names and may_be_one_word and 0 < len(words := parts[0].split()) <= 3:
        name = _leading_name(parts[0]) or (words[0] if len(words) == 1 else "")
        return [name] if name and not _NO_NAME.fullmatch(name) else []
    return names


def is_personal(name: str) -> bool:
    words = name.split()
    if len(words) == 1:  # Chinese, Japanese and Korean names have no space
        return 2 <= len(name) <= 4 and min(name) >= "\u3040"
    is_capitalized = _leading_name(name) == name.rstrip(".")
    return 2 <= len(words) <= _MAX_WORDS and is_capitalized and not _NO_NAME.search(name)


def may_be_a_name(name: str) -> bool:
    return 1 < len(name) <= _MAX_NAME and not _JUNK.search(name)


def _is_degree(part: str) -> bool:
    return len(part) <= 5 and sum(map(str.isupper, part)) > 1


def _leading_name(text: str) -> str:
    words: list[str] = []
    for word in text.split():
        if not word[0].isalpha() or (word[0].islower() and word not in _PARTICLES):
            break
        words.append(word)
    while words and words[-1] in _PARTICLES:
        words.pop()
    return " ".join(words).rstrip(" .")
