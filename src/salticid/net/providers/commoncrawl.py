"""The Common Crawl index, which knows the pages of a domain but not their words."""

import re
from urllib.parse import quote

import msgspec
from msgspec import Struct

from salticid.net.providers.base import (
    MAX_PAGES,
    OR_ANOTHER_PROVIDER,
    Provider,
    ResultPages,
    make_results,
)

_DOMAIN = re.compile(r"(?:[a-z0-9-]{1,63}\.)++[a-z]{2,63}")
_CAPTURES = 1000


class _Crawl(Struct):
    id: str


class _Capture(Struct):
    url: str


class CommonCrawl(Provider):
    """Lists a domain's pages from the newest crawl."""

    name = "Common Crawl"
    url_variable = "SALTICID_COMMONCRAWL_URL"
    public_url = "https://index.commoncrawl.org/"
    searches_words = False
    _index: str | None = None

    async def search(self, words: str) -> ResultPages:
        """The pages of the domains that the words name."""
        domains = [word for word in words.lower().split() if _DOMAIN.fullmatch(word)]
        if not domains:
            cause = "looks up domains, not words"
            raise self._error(cause, f"give a site's URL, {OR_ANOTHER_PROVIDER}")
        for domain in domains:
            async for results in self.about(domain):
                yield results

    async def about(self, domain: str) -> ResultPages:
        """The domain's pages in the newest crawl, the shallowest of each batch first."""
        self._index = self._index or await self._newest_index()
        query = {"url": domain, "matchType": "domain", "output": "json", "filter": "=status:200"}
        for page in range(MAX_PAGES):
            parameters = {**query, "fl": "url", "limit": str(_CAPTURES), "page": str(page)}
            response = await self._get(parameters, self._index)
            # 404 says that there are no captures, and 400 that the last page is behind us.
            if response.status == 404 or (response.status == 400 and page):
                return
            self._check(response)
            try:
                captures = msgspec.json.Decoder(_Capture).decode_lines(response.body)
            except (msgspec.DecodeError, UnicodeError, RecursionError):
                raise self._not_understood() from None
            urls = {each.url for each in captures if not each.url.endswith("/robots.txt")}
            ordered = sorted(urls, key=lambda url: (url.rstrip("/").count("/"), len(url), url))
            yield make_results((url, "", "") for url in ordered)

    async def _newest_index(self) -> str:
        root = self._url.rstrip("/")
        response = await self._get({}, f"{root}/collinfo.json")
        crawls = self._read(response, list[_Crawl])
        if not crawls:
            raise self._not_understood()
        # The list gives each index's URL too, but an answer should not choose whom we ask.
        return f"{root}/{quote(crawls[0].id, safe='')}-index"
