"""A URL taken apart: its rough shape, and the parts that say which page it is."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from salticid.model.url import canonical

_NAMED = re.compile(r"([A-Za-z_][\w%.-]*+)=(.*)")
_TOKEN = re.compile(r"(?=\w*?[A-Za-z])(?=\w*?\d)[0-9A-Za-z]{12,128}")
_SCRIPT = re.compile(r"\.(?:php\d?|aspx?|jsp|cgi|pl|cfm)$")
_ENDING = re.compile(r"\.s?html?$")
_FRONT_PAGE = re.compile(r"(?:index|default)\.\w{2,4}")
_NUMBERED = re.compile(r"(?P<before>\d++)-.*|.*\.(?P<after>\d++)")
_CODE = re.compile(r"[a-z]{0,2}\d++(?:[.,_][a-z]{0,4}\d++)*+")
_LEAST_SHAPES_WITH_SESSION = 3


class Fields(NamedTuple):
    host: str
    segments: list[str]
    """The path, and after it the parts of the query that have no name."""
    parameters: dict[str, str]


def fields_of(url: str) -> Fields:
    address, _, query = canonical(url).partition("?")
    host, *segments = address.split("/")
    parameters = {}
    for pair in re.split("[&;]", query):
        if named := _NAMED.fullmatch(pair):
            parameters[named[1]] = named[2]
        else:
            segments += pair.split("/")
    return Fields(host.removeprefix("www."), list(filter(None, segments)), parameters)


def is_token(value: str) -> bool:
    """Whether a value looks made by a hash function."""
    return _TOKEN.fullmatch(value) is not None


def shape_of(url: str) -> str:
    """The same for most URLs that lead to one sort of page, with nothing learned yet."""
    _, segments, parameters = fields_of(url)
    path = "/".join(
        _rough(segment, is_word=at < len(segments) - 1 or not at)
        for at, segment in enumerate(segments)
    )
    query = "&".join(f"{name}={_rough(value, True)}" for name, value in parameters.items())
    return f"/{path}?{query}" if query else f"/{path}"


def _rough(value: str, is_word: bool) -> str:
    if _SCRIPT.search(value) or (is_word and value.isalpha()):
        return value
    value = _ENDING.sub("", value)
    if is_token(value) or not value:
        return "*"
    if _CODE.fullmatch(value):
        return re.sub(r"\d+", "#", value)
    return "#*" if value[0].isdigit() else "*.#" if _NUMBERED.fullmatch(value) else "*"


def atoms_of(url: str) -> dict[str, str]:
    """The smallest parts, by name. A number stands apart from the title that it is joined to."""
    host, segments, parameters = fields_of(url)
    if segments and _FRONT_PAGE.fullmatch(segments[-1]):
        segments.pop()
    atoms = {"host": host}
    for at, segment in enumerate(segments, 1):
        if numbered := _NUMBERED.fullmatch(segment):
            atoms[f"number in part {at}"] = numbered["before"] or numbered["after"]
        atoms[f"part {at}"] = segment
    return atoms | {f"{name}=": value for name, value in parameters.items()}


def identity(url: str, idle: Collection[str] = ()) -> str:
    """The same for two URLs that differ only in the atoms that are known not to matter."""
    return " ".join(
        name + value if name.endswith("=") else value
        for name, value in atoms_of(url).items()
        if name not in idle
    )


def differences(one: str, other: str) -> set[str]:
    """The names of the atoms in which two URLs differ."""
    return {name for name, _ in atoms_of(one).items() ^ atoms_of(other).items()}


def session_atoms(urls: Iterable[str]) -> set[str]:
    """The parameters that carry one and the same token on links of many sorts."""
    uses = {
        (name, value, shape_of(url))
        for url in urls
        if "=" in url
        for name, value in fields_of(url).parameters.items()
        if is_token(value)
    }
    shapes = Counter((name, value) for name, value, _ in uses)
    return {
        f"{name}=" for (name, _), count in shapes.items() if count >= _LEAST_SHAPES_WITH_SESSION
    }


def without_session(url: str, idle: Collection[str] = ()) -> str:
    """The URL as it may be shown and shared."""
    rest, hash_sign, fragment = url.partition("#")
    address, _, query = rest.partition("?")
    address = re.sub(r";\w+=\w{16,}", "", address)
    kept = [
        pair
        for pair in re.findall(r"[&;]?[^&;]+", query)
        if not _is_session(pair.lstrip("&;"), idle)
    ]
    query = "".join(kept).lstrip("&;")
    return address + (f"?{query}" if query else "") + hash_sign + fragment


def _is_session(pair: str, idle: Collection[str]) -> bool:
    name, _, value = pair.partition("=")
    return "?" not in canonical(f"http://host/?{pair}") or (f"{name}=" in idle and is_token(value))
