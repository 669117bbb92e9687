"""Generalising URLs into a regular expression."""

import re
from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from salticid.core.url import canonical
from salticid.crawlers.forum.patterns.fields import RUN, is_token

_JOINT = re.compile(r"([/?&](?:[A-Za-z_][\w%.-]*+=)?)")
_SPECIAL = re.compile(r"[\\.^$*+?{}\[\]|()]")
_TITLE = re.compile(r"[^\W\d]-[^\W\d]++-[^\W\d]")
_EDGE = 3
_ANYTHING = "[^/?&]"
_FAIR_SHARE = 0.08
_MOST_EXAMPLES = 48
_RELEARN_EVERY = 16


class Pattern(Struct):
    """An expression for the path and query of a sort of URL. It follows its latest examples."""

    expression: str | None = None
    examples: list[str] = []
    seen: int = 0

    def fits(self, url: str) -> bool:
        return bool(self.expression and re.fullmatch(self.expression, _local(url)))

    def learn(self, url: str) -> None:
        example = _local(url)
        if example in self.examples:
            return
        self.examples = [*self.examples[1 - _MOST_EXAMPLES :], example]
        self.seen += 1
        if self.seen % _RELEARN_EVERY == 0 or not self.fits(url):
            self.expression = generalise(self.examples)


def generalise(examples: Sequence[str]) -> str:
    """A branch for each frame of slashes and parameters that a fair share of the examples has."""
    frames: dict[tuple[str, ...], list[list[str]]] = defaultdict(list)
    for example in examples:
        pieces = _JOINT.split(example)
        frames[tuple(pieces[1::2])].append(pieces[2::2])
    least = min(_FAIR_SHARE * len(examples), max(map(len, frames.values())))
    return "|".join(
        "".join(
            _literal(joint) + _slot(values)
            for joint, values in zip(frame, zip(*rows, strict=True), strict=True)
        )
        for frame, rows in frames.items()
        if len(rows) >= least
    )


def _local(url: str) -> str:
    return "/" + canonical(url).partition("/")[2]


def _slot(values: Sequence[str]) -> str:
    """The numbers and the ending that the values share, around a wildcard for their words."""
    if all(map(is_token, values)):
        return f"{_ANYTHING}+"
    runs = [RUN.findall(value) for value in values]
    head = _shared(runs)
    if all(len(each) == len(head) for each in runs) and not _TITLE.search(values[0]):
        return "".join(head)
    label, head = _label(head), _through_number(head)
    tail = _shared([each[len(head) :][::-1] for each in runs])
    ending = tail[:2] if tail[1:2] == [r"\."] and tail[0].isalpha() else []
    tail = (_through_number(tail) or ending)[::-1]
    if not head and r"\d+" not in tail and all(len(each) > len(label + tail) for each in runs):
        head = label
    is_optional = any(len(each) == len(head) + len(tail) for each in runs)
    return "".join([*head, _ANYTHING, "*" if is_optional else "+", *tail])


def _through_number(parts: list[str]) -> list[str]:
    """As far as an id at the edge, and the mark after it. Words that titles share are chance."""
    numbers = [at for at, part in enumerate(parts[:_EDGE]) if part == r"\d+"]
    if not numbers:
        return []
    end = numbers[0] + 1
    marks = [at for at, part in enumerate(parts[end : end + 2], end + 1) if not part.isalpha()]
    return parts[: marks[0] if marks else end]


def _label(parts: list[str]) -> list[str]:
    """A word and a mark, such as `Thread-`, which is all that tells URLs without ids apart."""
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
