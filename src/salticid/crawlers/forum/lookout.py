"""The pages that a search has asked for, within its budget.

Each step of a search is a generator: it yields the URL that it needs, and is sent what is there.
A search keeps no other state, so a run that was killed repeats it from the archive.
"""

from collections.abc import Generator
from typing import NamedTuple, TypeVar

from salticid.crawlers.forum.model import ForumPageData
from salticid.crawlers.forum.patterns.fields import identity

# The last of them may still be redirected or tried again, and the whole must stay within 30.
_MOST_REQUESTS = 24


class Answer(NamedTuple):
    sight: ForumPageData | None
    requests: int
    is_walled: bool = False


Result = TypeVar("Result")
Steps = Generator[str, Answer, Result]


class Lookout:
    def __init__(self) -> None:
        self.requests = 0
        self.wall: str | None = None
        """The first URL that should have been the forum's, and asked for a login."""
        self.login_page: ForumPageData | None = None
        self._seen: dict[str, ForumPageData | None] = {}

    @property
    def is_spent(self) -> bool:
        return self.requests >= _MOST_REQUESTS

    def look(self, url: str, is_forums: bool = True) -> Steps[ForumPageData | None]:
        """None for a page that fails or asks for a login, and for all once the budget is spent."""
        key = identity(url)
        if key not in self._seen and not self.is_spent:
            answer = yield url
            self.requests += answer.requests
            self._seen[key] = sight = None if answer.is_walled else answer.sight
            if sight:
                self._seen.setdefault(identity(sight.url), sight)
            if answer.is_walled and is_forums and self.wall is None:
                self.wall, self.login_page = url, answer.sight
        return self._seen.get(key)
