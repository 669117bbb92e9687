"""The query parser. Whatever is not understood as an operator is searched for as words."""

import re
from dataclasses import dataclass, field, replace

from salticid.core.limits import QUERY_LENGTH
from salticid.core.text import one_line
from salticid.core.url import web_url
from salticid.search.analysis import is_unspaced, words_of

KIND_NAMES = ("page", "post", "form", "record", "thread", "index", "entry", "pdf")

_MOST_WORDS = 160
_QUOTES = str.maketrans(dict.fromkeys("“”„«»「」", '"'))
_PART = re.compile(
    r'(?P<minus>-(?=[\w"]))?(?:(?P<name>site|kind|lang|author|after|before|date):(?=\S))?'
    r'(?:"(?P<quoted>[^"]*)"|(?P<bare>[^\s"]+))',
    re.IGNORECASE,
)
_NAME = re.compile(r"\w+(?:(?:\.|::)\w+)*", re.ASCII)
_DATE = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?", re.ASCII)
_LANGUAGE = re.compile(r"([a-z]{2})(?:[-_][a-z]{2,4})?")
_FIRST_DAY, _LAST_DAY = 1, 9999_12_31


@dataclass(frozen=True)
class Condition:
    """A filter that a hit must pass, or must fail if it is negated."""

    name: str
    """`phrase`, `site`, `kind`, `language`, `author` or `date`."""
    value: str = ""
    days: tuple[int, int] = (0, 0)
    """A date's first and last day, as YYYYMMDD."""
    is_negated: bool = False


@dataclass
class Query:
    """A parsed query."""

    typed: str
    text: str = ""
    """The words to search for, without operators."""
    conditions: list[Condition] = field(default_factory=list)
    loose: list[tuple[int, int]] = field(default_factory=list)
    """The parts of `typed` that are no operators and stand in no quotes."""

    @property
    def words(self) -> list[str]:
        return words_of(self.text)[:_MOST_WORDS]

    def unquoted(self) -> "Query | None":
        """The same query with its phrases as loose words. None if it has no phrase."""
        kept = [each for each in self.conditions if each.name != "phrase" or each.is_negated]
        return replace(self, conditions=kept) if kept != self.conditions else None


def clean_query(text: str) -> str:
    """The text on one line, cut to the longest query allowed."""
    return one_line(text[: 4 * QUERY_LENGTH])[:QUERY_LENGTH].strip()


def parse(text: str) -> Query:
    """Parse any text. This never fails."""
    query = Query(clean_query(text))
    sought = []
    for part in _PART.finditer(query.typed.translate(_QUOTES)):
        name, is_negated = (part["name"] or "").lower(), bool(part["minus"])
        value = part["bare"] or part["quoted"]
        if name and (condition := _filter(name, value, is_negated)):
            query.conditions.append(condition)
            continue
        value = f"{name} {value}".strip()
        if (is_negated or part["bare"] is None) and words_of(value):
            query.conditions.append(Condition("phrase", value, is_negated=is_negated))
        elif not name:
            query.loose.append(part.span())
        if not is_negated:
            sought.append(value)
    query.text = " ".join(sought)
    return query


def unspaced_runs(text: str) -> list[list[str]]:
    """The characters of each stretch that was typed in a script without spaces."""
    runs: list[list[str]] = [[]]
    for part in text.split():
        for word in [*words_of(part), ""]:
            if is_unspaced(word):
                runs[-1].append(word)
            elif runs[-1]:
                runs.append([])
    return [run[:_MOST_WORDS] for run in runs[:-1]][:_MOST_WORDS]


def joined_names(text: str) -> dict[str, list[str]]:
    """Each name such as `pg_dump`, `os.path` or `std::map`, with its words. "i.e." is none."""
    names = {name.lower(): words_of(name) for name in _NAME.findall(text)[:_MOST_WORDS]}
    return {name: words for name, words in names.items() if 1 < len(words) < len("".join(words))}


def day_number(date: str | None) -> int | None:
    """The day with which an ISO 8601 time starts, as YYYYMMDD."""
    found = _DATE.match(date or "")
    days = found and _days(found[0])
    return days[0] if days else None


def _filter(name: str, value: str, is_negated: bool) -> Condition | None:
    if name == "site":
        site = _site(value)
        return Condition(name, site, is_negated=is_negated) if site else None
    if name == "kind":
        kind = value.lower().removesuffix("s")
        return Condition(name, kind, is_negated=is_negated) if kind in KIND_NAMES else None
    if name == "lang":
        code = _LANGUAGE.fullmatch(value.lower())
        return code and Condition("language", code[1], is_negated=is_negated)
    if name == "author":
        return Condition(name, value, is_negated=is_negated) if words_of(value) else None
    days = _period(name, value)
    return Condition("date", days=days, is_negated=is_negated) if days else None


def _site(value: str) -> str | None:
    """A host, perhaps with a port and a path, spelled as in a stored URL."""
    typed = f"http://{value.rpartition('://')[2].lstrip('*.')}"
    url = web_url(typed, typed)
    return url and url.removeprefix("http://").removeprefix("www.").rstrip("/").lower()


def _period(name: str, value: str) -> tuple[int, int] | None:
    """`after:2020` includes 2020, and `before:2020` does not, so the two never overlap."""
    if name == "date" and ".." in value:
        start, _, end = value.partition("..")
        first, last = _days(start or "0001"), _days(end or "9999")
        return (first[0], last[1]) if first and last else None
    days = _days(value)
    if days is None or name == "date":
        return days
    return (days[0], _LAST_DAY) if name == "after" else (_FIRST_DAY, days[0] - 1)


def _days(value: str) -> tuple[int, int] | None:
    found = _DATE.fullmatch(value)
    if found is None:
        return None
    year, month, day = found.groups()
    if not (1 <= int(month or 1) <= 12 and 1 <= int(day or 1) <= 31):
        return None
    first = int(year) * 10_000 + int(month or 1) * 100 + int(day or 1)
    return first, int(year) * 10_000 + int(month or 12) * 100 + int(day or 31)
