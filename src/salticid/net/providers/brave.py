"""The Brave Search API, which needs a key."""

import math
import os

from msgspec import Struct

from salticid.core.fetch import Response
from salticid.core.settings import HttpSettings
from salticid.core.text import counted
from salticid.net.providers.base import (
    MAX_PAGES,
    OR_ANOTHER_PROVIDER,
    Provider,
    ResultPages,
    make_results,
)

KEY_VARIABLE = "SALTICID_BRAVE_KEY"
_KEY_REMEDY = f"set {KEY_VARIABLE} to a Search key from api-dashboard.search.brave.com"
_MOST_WORDS, _MOST_CHARACTERS = 50, 400
_HOUR = 3600


class _Hit(Struct):
    url: str | None = None
    title: str | None = None
    description: str | None = None


class _Web(Struct):
    results: list[_Hit] = []


class _Query(Struct):
    more_results_available: bool | None = None


class _ApiResponse(Struct):
    type: str
    query: _Query | None = None
    web: _Web | None = None


class Brave(Provider):
    """Searches the web through Brave."""

    name = "Brave"
    url_variable = "SALTICID_BRAVE_URL"
    public_url = "https://api.search.brave.com/res/v1/web/search"

    def __init__(self, settings: HttpSettings) -> None:
        super().__init__(settings)
        key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (key and key.isascii() and key.isprintable()):
            raise self._error("has no usable key", _KEY_REMEDY)
        self._headers["X-Subscription-Token"] = key

    async def search(self, words: str) -> ResultPages:
        parameters = {
            "q": " ".join(words.split()[:_MOST_WORDS])[:_MOST_CHARACTERS],
            "count": "20",
            "result_filter": "web",
            "text_decorations": "false",
        }
        for page in range(MAX_PAGES):
            response = await self._get({**parameters, "offset": page})
            answer = self._read(response, _ApiResponse)
            if answer.web is None or not answer.web.results:
                return
            yield make_results((hit.url, hit.title, hit.description) for hit in answer.web.results)
            if answer.query and answer.query.more_results_available is False:
                return

    def _check(self, response: Response) -> None:
        status, error = response.status, self._error
        if status == 200:
            return
        if status in (401, 403) or b"SUBSCRIPTION_TOKEN_INVALID" in response.body:
            raise error(f"rejected the key (HTTP {status})", _KEY_REMEDY)
        if b"OPTION_NOT_IN_PLAN" in response.body:
            raise error(f"has no web search in this key's plan (HTTP {status})", _KEY_REMEDY)
        wait = self._retry_delay(response) or 0.0
        if status == 402 or (status == 429 and wait > _HOUR):
            span = f" for {counted(math.ceil(wait / (24 * _HOUR)), 'day')}" if wait else ""
            raise error(f"is out of quota{span}", f"raise the plan's limit, {OR_ANOTHER_PROVIDER}")
        super()._check(response)

    def _retry_delay(self, response: Response) -> float | None:
        """The wait that Brave's rate-limit headers ask for. Each lists one number per window."""
        columns = [_numbers(response, name) for name in ("limit", "remaining", "reset")]
        # A limit of 0 means none, though nothing of it is said to remain.
        spent = [reset for limit, left, reset in zip(*columns, strict=False) if limit and not left]
        return max(spent) if spent and response.status == 429 else super()._retry_delay(response)


def _numbers(response: Response, name: str) -> list[int]:
    parts = [part.strip() for part in (response.header(f"x-ratelimit-{name}") or "").split(",")]
    return [int(part[:12]) for part in parts if part.isdecimal()]
