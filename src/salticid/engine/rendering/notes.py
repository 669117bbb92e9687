"""What the user is told about scripts at the end of a run."""

from collections import Counter, defaultdict
from typing import Literal

from salticid.core.text import counted
from salticid.core.url import host_of

Event = Literal["rendered", "needed", "barred", "stuck", "waiting"]

_HOSTS_NAMED = 3
_SENTENCES: dict[Event, str] = {
    "rendered": "Ran the scripts of {pages} in a browser.",
    "needed": "Kept {pages} as served, though scripts seem to make the content. "
    "No browser could run them: {problem}. Then run again with --refresh --full.",
    "barred": "Kept {pages} as served, since robots.txt bars what the scripts load.",
    "stuck": "Kept {pages} as served, since the scripts hang or leave nothing to read.",
    "waiting": "Left {pages} in the queue, since the budget ran out before the scripts had "
    "loaded. Their requests count toward --max-pages.",
}


class Notes:
    def __init__(self) -> None:
        self.problem: str | None = None
        """Why there is no browser."""
        self._hosts: dict[Event, Counter[str]] = defaultdict(Counter)

    def add(self, event: Event, url: str) -> None:
        self._hosts[event][host_of(url)] += 1

    def lines(self) -> list[str]:
        return [
            sentence.format(pages=_pages(self._hosts[event]), problem=self.problem)
            for event, sentence in _SENTENCES.items()
            if event in self._hosts
        ]


def _pages(hosts: Counter[str]) -> str:
    named = ", ".join(host for host, _ in hosts.most_common(_HOSTS_NAMED))
    if len(hosts) > _HOSTS_NAMED:
        named += f" and {counted(len(hosts) - _HOSTS_NAMED, 'more host')}"
    return f"{counted(hosts.total(), 'page')} of {named}"
