"""`--fields` and `--sample`: the columns that the user asks for."""

import re
from collections.abc import Iterable, Mapping

import msgspec

from salticid.core.errors import UsageError
from salticid.core.text import one_line
from salticid.store.folder import Store

_ALL = "*"
_MOST_FIELDS = 100
_SEPARATOR = re.compile(r"[,;，、\n\t]")

FieldNames = str | Iterable[str]
Samples = Mapping[str, str] | str | Iterable[str]


class Wanted(msgspec.Struct, frozen=True):
    """With no fields, every column is wanted."""

    fields: tuple[str, ...] = ()
    samples: dict[str, str] = {}


def checked_wanted(fields: FieldNames | None, samples: Samples | None) -> Wanted | None:
    """None if neither is given. Fields may be one text with commas, and a sample `FIELD=VALUE`."""
    if fields is None and not samples:
        return None
    names = [] if fields is None else _names(fields)
    by_folded = {name.casefold(): name for name in names}
    pinned: dict[str, str] = {}
    for name, value in _pairs(samples or {}):
        name = by_folded.get(name.casefold(), name)
        if pinned.setdefault(name, value) != value:
            raise UsageError(f'"{name}" has two samples; give one')
    if len(names) + len(pinned) > _MOST_FIELDS:
        raise UsageError(f"ask for at most {_MOST_FIELDS} fields, or for none to get them all")
    return Wanted(tuple(names), pinned)


def remembered(store: Store, command: str, given: Wanted | None) -> Wanted | None:
    """What was given, or else what the last run had. Samples alone are added to that."""
    fact = f"{command}.wanted"
    last = msgspec.convert(store.facts.get(fact), Wanted | None)
    if given is None:
        return last
    if last and not given.fields:
        given = Wanted(last.fields, last.samples | given.samples)
    if given.fields == (_ALL,):
        given = Wanted((), given.samples)
    store.facts.put(fact, given)
    return given


def _names(fields: FieldNames) -> list[str]:
    typed = _SEPARATOR.split(fields) if isinstance(fields, str) else list(fields)
    if not all(isinstance(name, str) for name in typed):
        raise UsageError("fields must be texts, such as ['title', 'price']")
    names = list(dict.fromkeys(filter(None, map(_unquoted, typed))))
    if not names:
        raise UsageError('--fields names no field; write them as in --fields "title, price"')
    for name in names:
        if not any(map(str.isalnum, name)) and names != [_ALL]:
            raise UsageError(f"a field's name needs a letter or a digit; {name!r} has none")
    return names


def _pairs(samples: Samples) -> Iterable[tuple[str, str]]:
    if isinstance(samples, Mapping):
        pairs = [(str(name), str(value)) for name, value in samples.items()]
    else:
        typed = [samples] if isinstance(samples, str) else samples
        pairs = [str(each).partition("=")[::2] for each in typed]
    for name, value in pairs:
        if not (_unquoted(name) and any(map(str.isalnum, value))):
            raise UsageError(
                f"the sample {one_line(name)!r} needs a field and a value that one item shows, "
                'as in --sample "price=19.99"'
            )
        yield _unquoted(name), one_line(value)


def _unquoted(name: str) -> str:
    return one_line(name).strip("\ufeff \"'“”‘’")
