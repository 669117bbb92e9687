"""The id by which a site knows a member, taken from the URL of their profile."""

import re
from urllib.parse import unquote

from salticid.crawlers.forum.url_patterns import fields_of

_ID_PARAMETER = re.compile(r"u|m|u?id|\w*(?:user|member|author|profile?)\w*|name", re.IGNORECASE)
_SECTION = re.compile(
    r"(?:profile?|user|member|summary|activity|detail|view|show|index|post)s?(?:\.\w+)?|u",
    re.IGNORECASE,
)
_NUMBER_BESIDE_NAME = re.compile(r"\d+(?=[-_.])|(?<=[-_.])\d+(?=(?:\.html?)?$)")


def member_id(profile_url: str, name: str) -> str | None:
    """The member's number if the URL has one, since names change. Else their name in the URL."""
    _, segments, parameters = fields_of(profile_url)
    values = [value for key, value in parameters.items() if _ID_PARAMETER.fullmatch(key)]
    values = [unquote(value) for value in (*values, *segments[::-1][:3]) if value]
    if number := next(filter(str.isdecimal, values), None):
        return number
    own = next((value for value in values if _letters(value) == _letters(name)), None)
    value = own or next((value for value in values if not _SECTION.fullmatch(value)), None)
    if value is None or own:
        return value and value.lstrip("@~")
    for match in _NUMBER_BESIDE_NAME.finditer(value):
        if _letters(name) in _letters(value[: match.start()] + value[match.end() :]):
            return match[0]
    return value.lstrip("@~")


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
