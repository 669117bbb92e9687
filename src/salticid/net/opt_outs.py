"""What a whole site opts out of: Content-Signal in robots.txt, and TDMRep's well-known file."""

import re
from typing import Any
from urllib.parse import unquote

import msgspec

from salticid.core.opt_outs import MINING, content_signals, tdm_reservation
from salticid.core.url import origin_of

TDM_PATH = "/.well-known/tdmrep.json"
_MOST_RULES = 1_000
_FIELD = re.compile(r"^[ \t]*([\w-]+)[ \t]*:[ \t]*([^#\n]*)", re.MULTILINE)


class SiteOptOuts:
    """`robots` is a robots.txt in which the groups that name us are those of `agent`."""

    def __init__(self, robots: str, agent: str, tdm_file: str) -> None:
        self._signals = _signal_rules(robots, agent)[-_MOST_RULES:]
        self._reservations = _tdm_rules(tdm_file)

    @property
    def reserves_any(self) -> bool:
        return any(is_reserved for _, is_reserved in self._reservations)

    def of(self, url: str, waives_tdm: bool = False) -> set[str]:
        """The refused uses. What a page itself says of TDM outweighs the file."""
        if not (self._signals or self._reservations):
            return set()
        path = unquote(url.removeprefix(origin_of(url)))
        allowed: dict[str, bool] = {}
        for pattern, signals in self._signals:
            if _matches(pattern, path):
                allowed |= signals
        refused = {use for use, is_allowed in allowed.items() if not is_allowed}
        matching = (answer for pattern, answer in self._reservations if _matches(pattern, path))
        return refused | MINING if not waives_tdm and next(matching, False) else refused


def _signal_rules(robots: str, agent: str) -> list[tuple[str, dict[str, bool]]]:
    """Paths with their signals, the weightiest last: our own group, then the longer path."""
    if "content-signal" not in robots.lower():
        return []
    values: dict[tuple[bool, int, str], list[str]] = {}
    agents, is_new_group = {"*"}, True
    for name, value in _FIELD.findall(robots):
        if name.lower() == "user-agent":
            agents = {value} if is_new_group else agents | {value}
        elif name.lower() == "content-signal" and agents & {agent, "*"}:
            pattern = unquote(value.split()[0]) if value.startswith("/") else "/"
            values.setdefault((agent in agents, len(pattern), pattern), []).append(value)
        is_new_group = name.lower() != "user-agent"
    return [(key[2], content_signals(" ".join(values[key]))) for key in sorted(values)]


def _tdm_rules(text: str) -> list[tuple[str, bool]]:
    """Paths, and whether each is reserved. The first that matches counts."""
    try:
        parsed: Any = msgspec.json.decode(text or "[]")
    except (msgspec.DecodeError, RecursionError):
        return []  # many sites answer every address with a page
    rules = []
    for rule in parsed[:_MOST_RULES] if isinstance(parsed, list) else [parsed]:
        if isinstance(rule, dict) and isinstance(location := rule.get("location"), str):
            is_reserved = tdm_reservation(rule.get("tdm-reservation"))
            if is_reserved is not None:
                rules.append((f"/{unquote(location).removeprefix('/')}", is_reserved))
    return rules


def _matches(pattern: str, path: str) -> bool:
    """As in robots.txt: a prefix, with `*` for anything and `$` for the end. No backtracking."""
    first, *parts = pattern.removesuffix("$").split("*")
    if not path.startswith(first):
        return False
    at = len(first)
    for part in parts:
        if (found := path.find(part, at)) < 0:
            return False
        at = found + len(part)
    return not pattern.endswith("$") or (path.endswith(parts[-1]) if parts else at == len(path))
