"""What a forum's URLs have in common.

A URL's *shape* needs no learning. Its *identity* leaves out the parts known not to matter, such as
a session id. A *pattern* is a regular expression generalised from examples.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from msgspec import Struct

from salticid.core.url import canonical

RUN = re.compile(r"\d+|[^\W\d]+|.")
"""A number, a word or a punctuation mark."""

_NAMED = re.compile(r"([A-Za-z_][\w%.-]*+)=(.*)")
_TOKEN = re.compile(r"(?:\w:)?(?=\w*?[A-Za-z])(?=\w*?\d)[0-9A-Za-z]{12,128}")
_SESSION_ID = re.compile(r"(?=\D*+\d)[\w:,-]{8,128}")
_SCRIPT = re.compile(r"\.(?:php\d?|aspx?|jsp|cgi|pl|cfm)$")
_ENDING = re.compile(r"\.s?html?$")
_FRONT_PAGE = re.compile(r"(?:index|default)\.\w{2,4}")
_NUMBERED = re.compile(r"(?P<before>\d++)-.*|.*\.(?P<after>\d++)")
_CODE = re.compile(r"[a-z]{0,2}\d++(?:[.,_][a-z]{0,4}\d++)*+")
_MIN_SHAPES_WITH_SESSION = 3
_SEPARATOR = re.compile(r"([/?&](?:[A-Za-z_][\w%.-]*+=)?)")
_SPECIAL = re.compile(r"[\\.^$*+?{}\[\]|()]")
_TITLE = re.compile(r"[^\W\d]-[^\W\d]++-[^\W\d]")
_EDGE = 3
_ANYTHING = "[^/?&]"
_MIN_SHARE = 0.08
_MAX_EXAMPLES = 48
_RELEARN_EVERY = 16


class UrlFields(NamedTuple):
    """A URL, taken apart."""

    host: str
    segments: list[str]
    """The path, and after it the parts of the query that have no name."""
    parameters: dict[str, str]


def fields_of(url: str) -> UrlFields:
    address, _, query = canonical(url).partition("?")
    host, *segments = address.split("/")
    parameters = {}
    for pair in re.split("[&;]", query):
        if named := _NAMED.fullmatch(pair):
            parameters[named[1]] = named[2]
        else:
            segments += pair.split("/")
    return UrlFields(host.removeprefix("www."), list(filter(None, segments)), parameters)


def is_token(value: str) -> bool:
    """Whether a value looks like a hash."""
    return _TOKEN.fullmatch(value) is not None


def may_be_session(value: str) -> bool:
    """Whether a value could be a session id. Looser than `is_token`, so it needs other evidence."""
    return _SESSION_ID.fullmatch(value) is not None


def shape_of(url: str) -> str:
    """A string that most URLs of one type of page share."""
    _, segments, parameters = fields_of(url)
    path = "/".join(
        _segment_shape(segment, is_word=at < len(segments) - 1 or not at)
        for at, segment in enumerate(segments)
    )
    query = "&".join(f"{name}={_segment_shape(value, True)}" for name, value in parameters.items())
    return f"/{path}?{query}" if query else f"/{path}"


def _segment_shape(value: str, is_word: bool) -> str:
    if _SCRIPT.search(value) or (is_word and value.isalpha()):
        return value
    value = _ENDING.sub("", value)
    if is_token(value) or not value:
        return "*"
    if _CODE.fullmatch(value):
        return re.sub(r"\d+", "#", value)
    return "#*" if value[0].isdigit() else "*.#" if _NUMBERED.fullmatch(value) else "*"


def parts_of(url: str) -> dict[str, str]:
    """A URL's smallest parts, by name. An id is a part of its own, apart from its slug."""
    host, segments, parameters = fields_of(url)
    if segments and _FRONT_PAGE.fullmatch(segments[-1]):
        segments.pop()
    parts = {"host": host}
    for at, segment in enumerate(segments, 1):
        if numbered := _NUMBERED.fullmatch(segment):
            parts[f"number in part {at}"] = numbered["before"] or numbered["after"]
        parts[f"part {at}"] = segment
    return parts | {f"{name}=": value for name, value in parameters.items()}


def identity(url: str, ignored: Collection[str] = ()) -> str:
    """A string that two URLs share if they differ only in ignored parts."""
    return " ".join(
        name + value if name.endswith("=") else value
        for name, value in parts_of(url).items()
        if name not in ignored
    )


def differences(one: str, other: str) -> set[str]:
    """The names of the parts in which two URLs differ."""
    return {name for name, _ in parts_of(one).items() ^ parts_of(other).items()}


def session_parts(links: Iterable[str], rows: Sequence[str]) -> set[str]:
    """The parameters that hold a session id on links of many shapes, and tell no two rows apart.

    Where there are too few rows to show that, the id must be the same on all those links.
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
        if len(seen) >= _MIN_SHAPES_WITH_SESSION
        if (is_token(value) if value else _stay_apart(rows, name))
    }


def _stay_apart(urls: Sequence[str], ignored: str) -> bool:
    carriers = {url for url in urls if ignored in parts_of(url)}
    return 1 < len(carriers) == len({identity(url, [ignored]) for url in carriers})


def without_session(url: str, ignored: Collection[str] = ()) -> str:
    """The URL as it may be shown and shared."""
    rest, hash_sign, fragment = url.partition("#")
    address, _, query = rest.partition("?")
    address = re.sub(r";\w+=\w{16,}", "", address)
    kept = [
        pair
        for pair in re.findall(r"[&;]?[^&;]+", query)
        if not _is_session(pair.lstrip("&;"), ignored)
    ]
    query = "".join(kept).lstrip("&;")
    return address + (f"?{query}" if query else "") + hash_sign + fragment


def _is_session(pair: str, ignored: Collection[str]) -> bool:
    name, _, value = pair.partition("=")
    is_known = "?" not in canonical(f"http://host/?{pair}")
    return is_known or (f"{name}=" in ignored and may_be_session(value))


class UrlPattern(Struct):
    """A regular expression for the path and query of a type of URL, from its latest examples."""

    expression: str | None = None
    examples: list[str] = []
    seen: int = 0

    def fits(self, url: str) -> bool:
        return bool(self.expression and re.fullmatch(self.expression, _path_and_query(url)))

    def learn(self, url: str) -> None:
        example = _path_and_query(url)
        if example in self.examples:
            return
        self.examples = [*self.examples[1 - _MAX_EXAMPLES :], example]
        self.seen += 1
        if self.seen % _RELEARN_EVERY == 0 or not self.fits(url):
            self.expression = generalise(self.examples)


def generalise(examples: Sequence[str]) -> str:
    """An expression with a branch for each common sequence of slashes and parameter names."""
    groups: dict[tuple[str, ...], list[list[str]]] = defaultdict(list)
    for example in examples:
        pieces = _SEPARATOR.split(example)
        groups[tuple(pieces[1::2])].append(pieces[2::2])
    least = min(_MIN_SHARE * len(examples), max(map(len, groups.values())))
    return "|".join(
        "".join(
            _literal(separator) + _segment_pattern(values)
            for separator, values in zip(separators, zip(*rows, strict=True), strict=True)
        )
        for separators, rows in groups.items()
        if len(rows) >= least
    )


def _path_and_query(url: str) -> str:
    return "/" + canonical(url).partition("/")[2]


def _segment_pattern(values: Sequence[str]) -> str:
    """The numbers and the ending that the values share, around a wildcard for their words."""
    if all(map(is_token, values)):
        return f"{_ANYTHING}+"
    runs = [RUN.findall(value) for value in values]
    head = _shared(runs)
    if all(len(each) == len(head) for each in runs) and not _TITLE.search(values[0]):
        return "".join(head)
    label, head = _label(head), _up_to_id(head)
    tail = _shared([each[len(head) :][::-1] for each in runs])
    ending = tail[:2] if tail[1:2] == [r"\."] and tail[0].isalpha() else []
    tail = (_up_to_id(tail) or ending)[::-1]
    if not head and r"\d+" not in tail and all(len(each) > len(label + tail) for each in runs):
        head = label
    is_optional = any(len(each) == len(head) + len(tail) for each in runs)
    return "".join([*head, _ANYTHING, "*" if is_optional else "+", *tail])


def _up_to_id(parts: list[str]) -> list[str]:
    """The parts up to a leading id and its separator. Words that slugs share are coincidence."""
    numbers = [at for at, part in enumerate(parts[:_EDGE]) if part == r"\d+"]
    if not numbers:
        return []
    end = numbers[0] + 1
    symbols = [at for at, part in enumerate(parts[end : end + 2], end + 1) if not part.isalpha()]
    return parts[: symbols[0] if symbols else end]


def _label(parts: list[str]) -> list[str]:
    """A prefix such as `Thread-`, which is all that tells URLs without ids apart."""
    return parts[:2] if parts[1:2] in (["-"], ["_"]) and parts[0].isalpha() else []


def _shared(runs: list[list[str]]) -> list[str]:
    parts: list[str] = []
    for column in zip(*runs, strict=False):
        kinds = set(column)
        # A 0, or a 1 after another number, says "the first page" and is no id.
        is_start = kinds == {"0"} or (kinds == {"1"} and r"\d+" in parts)
        if all(map(str.isdecimal, kinds)) and not is_start:
            parts.append(r"\d+")
        elif len(kinds) == 1:
            parts.append(_literal(column[0]))
        else:
            break
    return parts


def _literal(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)
