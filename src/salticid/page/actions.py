"""Telling a link that acts, such as logging out, by its text and markup, in any language."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborNode

from salticid.core.actions import CHANGING, LEAVING, LOGGING_OUT, is_article, plain

_PHRASES = LOGGING_OUT | LEAVING | CHANGING
# Thai, Chinese, Japanese and Korean join a verb to its neighbours.
_UNSPACED = [phrase for phrase in _PHRASES if phrase >= "\u0e00"]
_LONGEST_TEXT = 60
# After it may stand the member's name, and before it the name of an icon.
_PHRASE = re.compile(r"\W*+(?:(?:logout|exit_to_app|delete) (?=\w))?([^(\[:,]*+)")
_LOGOUT_NAME = re.compile(
    r"(?:^|[\s_-])(?<!-on-)(?<!-if-)(?<!after-)(?:log|sign)[-_]?(?:out|off)"
    r"(?:[-_]?(?:link|btn|button|alt|icon))?(?:\s|$)|right-from-bracket|box-arrow-right",
    re.IGNORECASE,
)
_SCRIPTED = frozenset(
    {"data-method", "data-turbo-method", "data-confirm", "data-turbo-confirm", "onclick"}
    | {"hx-post", "hx-put", "hx-patch", "hx-delete", "hx-confirm"}
)
_ICON_TAGS = ("i", "span", "svg")
_NAMES_AN_ITEM = re.compile(r"[?&;][^=]*=|/\d+(?:/|$)")

Attributes = dict[str, str | None]


def says_it_acts(node: LexborNode, attributes: Attributes, url: str, text: str) -> bool:
    """Whether its words, name or icon show that the address itself does something."""
    phrase = _phrase_of(text) if len(text) <= _LONGEST_TEXT else None
    if not (phrase or _is_named_logout(node, attributes)):
        return False
    if is_article(url) or "#" in (attributes.get("href") or ""):
        return False
    if phrase is None or phrase in LOGGING_OUT or _is_named_logout(node, attributes):
        return True
    # These also head articles and sections, so they need an address that names an item.
    return _NAMES_AN_ITEM.search(url, url.index("/", 8)) is not None


def label_acts(label: str) -> bool:
    """Whether a button's text holds an acting phrase anywhere, as in "Alle löschen"."""
    words = [word for word in map(plain, label.split()) if word]
    runs = (words[at : at + length] for at in range(len(words)) for length in range(1, 6))
    if any("".join(run) in _PHRASES for run in runs):
        return True
    joined = "".join(words)
    return any(phrase in joined for phrase in _UNSPACED)


def is_sent_by_script(attributes: Attributes) -> bool:
    """Whether a click asks first, or sends another method. A plain link there may be harmless."""
    if _SCRIPTED.isdisjoint(attributes):
        return False
    for name in _SCRIPTED.intersection(attributes):
        value = (attributes[name] or "").strip().lower()
        if name.endswith("method"):
            if value in ("post", "put", "patch", "delete"):
                return True
        elif name != "onclick" or "confirm(" in value:
            return True
    return False


@lru_cache(maxsize=16_384)  # menus repeat their words on every page
def _phrase_of(text: str) -> str | None:
    match = _PHRASE.match(text.lower())
    phrase = plain(match[1]) if match else ""
    return phrase if phrase in _PHRASES and "()" not in text else None


def _is_named_logout(node: LexborNode, attributes: Attributes) -> bool:
    if len(attributes) > 1 and (_names_logout(attributes.get("class") or attributes.get("id"))):
        return True
    icon = node.first_child
    return icon is not None and icon.tag in _ICON_TAGS and _names_logout(icon.attrs.get("class"))


@lru_cache(maxsize=4096)
def _names_logout(names: str | None) -> bool:
    return _LOGOUT_NAME.search((names or "")[:200]) is not None
