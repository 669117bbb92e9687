"""Any MediaWiki, by default the English Wikipedia: its articles, and the sites they cite."""

from collections import defaultdict
from collections.abc import AsyncIterator

from msgspec import Struct, field

from salticid.core.fetch import Response
from salticid.core.settings import HttpSettings
from salticid.core.text import one_line
from salticid.core.url import host_name, site_of, web_url
from salticid.net import media
from salticid.net.politeness import retry_after
from salticid.net.providers.base import (
    MAX_PAGES,
    OR_ANOTHER_PROVIDER,
    TRY_LATER,
    Parameters,
    Provider,
    ResultPages,
    SearchResult,
    make_results,
)

_LONGEST_QUERY = 300
_ARTICLES = 20  # the most whose extracts fit one response
_ARTICLES_FIRST = 10
_ARTICLES_READ = 5
_ENOUGH_SITES = 20
_FEW_REQUESTS = 2  # Wikimedia allows 10 a minute to those who give no contact
_GIVE_CONTACT = "say how to reach you with --contact 'me@example.org'"
_WITH_EXTRACTS: Parameters = {
    "prop": "info|extracts",
    "inprop": "url",
    "exintro": 1,
    "explaintext": 1,
    "exchars": 300,
}
_BUSY = ("maxlag", "ratelimited", "cirrussearch-too-busy-error")
# Citation templates link to these catalogues and archives whatever the subject.
_CATALOGUES = (
    "archive.org archive.today archive.ph archive.is webcitation.org ghostarchive.org doi.org"
    " handle.net jstor.org worldcat.org oclc.org semanticscholar.org ncbi.nlm.nih.gov issn.org"
    " adsabs.harvard.edu books.google.com scholar.google.com www.google.com viaf.org isni.org"
    " d-nb.info id.loc.gov bnf.fr idref.fr nkp.cz nli.org.il ndl.go.jp datos.bne.es"
    " wikidata.org wikimedia.org toolforge.org"
)
_CATALOGUE_ENDINGS = tuple(f".{name}" for name in _CATALOGUES.split())


class _Link(Struct):
    url: str


class _Article(Struct):
    title: str
    pageid: int = 0
    index: int = 0
    """Its rank in the search. The articles themselves come in the order of their ids."""
    fullurl: str | None = None
    extract: str | None = None
    extlinks: list[_Link] = []


class _Query(Struct):
    pages: list[_Article] = []


class _Error(Struct):
    code: str


class _ApiResponse(Struct):
    query: _Query | None = None
    error: _Error | None = None
    batchcomplete: bool = False
    continuation: dict[str, str | int] = field(name="continue", default_factory=dict)


class MediaWiki(Provider):
    """Searches a wiki's articles, and follows their external links."""

    name = "MediaWiki"
    url_variable = "SALTICID_MEDIAWIKI_URL"
    public_url = "https://en.wikipedia.org/w/api.php"

    def __init__(self, settings: HttpSettings) -> None:
        super().__init__(settings)
        self._check_address += ", which names a wiki's api.php"
        if not (settings.contact or any(sign in settings.user_agent for sign in ("@", "://"))):
            self.advice = f"to be allowed more requests, {_GIVE_CONTACT}"

    async def search(self, words: str) -> ResultPages:
        """The best articles, then the sites that they link to, then further articles."""
        # The search wants every word, which a long description seldom finds.
        for query in dict.fromkeys([" ".join(words.split()), " OR ".join(words.split())]):
            found = False
            search = {"generator": "search", "gsrsearch": query[:_LONGEST_QUERY]}
            async for articles in self._query({**search, "gsrlimit": _ARTICLES, **_WITH_EXTRACTS}):
                yield _to_results(articles[:_ARTICLES_FIRST])
                if not found:
                    yield await self._linked_from(articles[:_ARTICLES_READ])
                yield _to_results(articles[_ARTICLES_FIRST:])
                found = True
            if found:
                return

    async def about(self, domain: str) -> ResultPages:
        """The articles that link to the domain."""
        usage = {"generator": "exturlusage", "geuquery": f"*.{domain}", "geunamespace": "0"}
        parameters = {**usage, "geulimit": _ARTICLES, **_WITH_EXTRACTS}
        async for articles in self._query(parameters, _FEW_REQUESTS):
            yield _to_results(articles)

    async def _linked_from(self, best: list[_Article]) -> list[SearchResult]:
        """One page of each site. Sites that more articles cite go first, then home pages."""
        ids = "|".join(str(article.pageid) for article in best)
        parameters = {"pageids": ids, "prop": "extlinks", "ellimit": "max"}
        by_site: dict[str, list[tuple[str, str]]] = defaultdict(list)
        async for articles in self._query(parameters, _FEW_REQUESTS):
            for article in articles:
                for link in article.extlinks:
                    url = web_url(self._url, link.url)
                    if url and _is_worth_a_visit(url):
                        by_site[site_of(host_name(url))].append((url, article.title))
            if len(by_site) >= _ENOUGH_SITES:
                break
        ranked = []
        for links in by_site.values():
            url = min((url for url, _ in links), key=len)
            titles = list(dict.fromkeys(title for _, title in links))
            ranked.append((-len(titles), url.rstrip("/").count("/"), url, ", ".join(titles)))
        return make_results((url, "", titles) for _, _, url, titles in sorted(ranked))

    async def _query(
        self, parameters: Parameters, requests: int = MAX_PAGES
    ) -> AsyncIterator[list[_Article]]:
        """Follows the API's continuation, which may pass through empty batches."""
        continuation: Parameters = {}
        for _ in range(requests):
            answer = await self._request({**parameters, **continuation})
            if answer.query and answer.query.pages:
                yield sorted(answer.query.pages, key=lambda article: article.index)
            if not (continuation := answer.continuation):
                return

    async def _request(self, parameters: Parameters) -> _ApiResponse:
        general = {"action": "query", "format": "json", "formatversion": "2"}
        response = await self._get({**general, **parameters})
        if response.status in (403, 429):
            remedy = f"{_GIVE_CONTACT}, {OR_ANOTHER_PROVIDER}" if self.advice else TRY_LATER
            raise self._error(f"turned our requests away ({self._refusal(response)})", remedy)
        answer = self._read(response, _ApiResponse)
        if answer.error:
            code = one_line(answer.error.code)[:60]
            remedy = TRY_LATER if code in _BUSY else self._check_address
            raise self._error(f"refused the query ({code})", remedy)
        if not (answer.query or answer.batchcomplete or answer.continuation):
            raise self._not_understood()
        return answer

    def _retry_delay(self, response: Response) -> float | None:
        """The API's own errors come with status 200, and are named in a header too."""
        if response.header("mediawiki-api-error") in _BUSY:
            return retry_after(response.header("retry-after")) or 0.0
        return super()._retry_delay(response)


def _to_results(articles: list[_Article]) -> list[SearchResult]:
    return make_results((each.fullurl, each.title, each.extract) for each in articles)


def _is_worth_a_visit(url: str) -> bool:
    return not (f".{host_name(url)}".endswith(_CATALOGUE_ENDINGS) or media.names_other_media(url))
