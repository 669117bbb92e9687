"""A URL taken apart: its rough shape, and the parts that say which page it is."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from salticid.core.url import canonical

RUN = re.compile(r"\d+|[^\W\d]+|.")
"""A number, a word or a mark."""

_NAMED = re.compile(r"([A-Za-z_][\w%.-]*+)=(.*)")
_TOKEN = re.compile(r"(?:\w:)?(?=\w*?[A-Za-z])(?=\w*?\d)[0-9A-Za-z]{12,128}")
_TICKET = re.compile(r"(?=\D*+\d)[\w:,-]{8,128}")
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


def may_be_session(value: str) -> bool:
    """Looser than `is_token`, for a value that other signs speak against."""
    return _TICKET.fullmatch(value) is not None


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


def session_atoms(links: Iterable[str], rows: Sequence[str]) -> set[str]:
    """The parameters that carry a ticket on links of many sorts, and tell no two rows apart.

    Where there are too few rows to show that, the ticket must be the same on all those links.
    """
    shapes: dict[tuple[str, str | None], set[str]] = defaultdict(set)
    for url in links:
        for name, value in fields_of(url).parameters.items() if "=" in url else ():
            if may_be_session(value):
                shape = shape_of(without_session(url, [f"{name}="]))
                shapes[f"{name}=", None].add(shape)
                shapes[f"{name}=", value].add(shape)
    return {
        name
        for (name, value), seen in shapes.items()
        if len(seen) >= _LEAST_SHAPES_WITH_SESSION
        if (is_token(value) if value else _stay_apart(rows, name))
    }


def _stay_apart(urls: Sequence[str], idle: str) -> bool:
    carriers = {url for url in urls if idle in atoms_of(url)}
    return 1 < len(carriers) == len({identity(url, [idle]) for url in carriers})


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
    is_known = "?" not in canonical(f"http://host/?{pair}")
    return is_known or (f"{name}=" in idle and may_be_session(value))
