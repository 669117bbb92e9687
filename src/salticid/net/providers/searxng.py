"""SearXNG, a metasearch engine that users host themselves."""

from msgspec import Struct

from salticid.core.fetch import Response
from salticid.core.text import one_line
from salticid.net.providers.base import (
    MAX_PAGES,
    OR_ANOTHER_PROVIDER,
    Provider,
    ResultPages,
    make_results,
)


class _Hit(Struct):
    url: str | None = None
    title: str | None = None
    content: str | None = None


class _ApiResponse(Struct):
    results: list[_Hit]
    unresponsive_engines: list[list[str]] = []
    """Each engine's name, and what went wrong."""


class SearXNG(Provider):
    """Searches the web through the user's SearXNG instance."""

    name = "SearXNG"
    url_variable = "SALTICID_SEARXNG_URL"

    async def search(self, words: str) -> ResultPages:
        # These signs at the start of a word would choose an engine, a language or a time limit.
        query = " ".join(word.lstrip("!:<") for word in words.split())
        url = self._url.rstrip("/").removesuffix("/search") + "/search"
        seen: set[str] = set()
        for page in range(1, MAX_PAGES + 1):
            response = await self._get({"q": query, "format": "json", "pageno": page}, url)
            answer = self._read(response, _ApiResponse)
            # An engine or two is nearly always out, so only an empty first page is a failure.
            if page == 1 and not answer.results and answer.unresponsive_engines:
                engines = ", ".join(": ".join(each[:2]) for each in answer.unresponsive_engines)
                cause = f"got no answer from its engines ({one_line(engines)[:120]})"
                remedy = f"try later, enable other engines, {OR_ANOTHER_PROVIDER}"
                raise self._error(cause, remedy)
            results = make_results((hit.url, hit.title, hit.content) for hit in answer.results)
            fresh = [result for result in results if result.url not in seen]
            if not fresh:
                return
            seen.update(result.url for result in fresh)
            yield fresh

    def _check(self, response: Response) -> None:
        if response.status == 403:
            remedy = "add json to search.formats in its settings.yml"
            raise self._error("does not serve JSON (HTTP 403)", remedy)
        if response.status == 429:
            remedy = "add your address to pass_ip in its limiter.toml, or use your own instance"
            raise self._error("is limiting our requests (HTTP 429)", remedy)
        super()._check(response)
