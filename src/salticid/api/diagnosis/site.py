"""What a crawl would meet at one URL."""

from collections.abc import Iterator
from contextlib import aclosing

from salticid.api.fetching import Visitor
from salticid.core.checks import Check, fault, ok, warning
from salticid.core.errors import UnreadableError
from salticid.core.fetch import CHALLENGE, LOGIN, MISSING, BlockPage, FetchError, Response
from salticid.core.settings import Settings
from salticid.core.text import counted
from salticid.core.url import origin_of
from salticid.crawlers.page import Page
from salticid.net.robots import Robots, product_token, robots_text
from salticid.page.blocking.detection import block_page_in_error, block_page_in_success
from salticid.page.page import parse
from salticid.page.shells import is_shell

NOT_ASKED = warning("Page", "not requested", "mend the fault above first")
_ASK = "ask the site's owner for access"
_REMEDIES = {
    CHALLENGE: f"salticid solves no challenge; {_ASK}",
    LOGIN: "log in with your browser and pass --cookies, or put an HTTP login in the URL",
    MISSING: "check the address",
}
_SLOW = 10.0


async def check_site(url: str, settings: Settings) -> list[Check]:
    async with aclosing(Visitor(url, settings)) as visitor:
        try:
            answer = await visitor.follow(f"{origin_of(url)}/robots.txt", "robots")
        except FetchError as error:
            return [_failed("Site", error)]
        if answer.status >= 500 or answer.status == 429:
            finding = f"HTTP {answer.status}, and until it can be read nothing may be fetched"
            return [fault("robots.txt", finding, "try again later"), NOT_ASKED]
        has_rules = 200 <= answer.status < 300
        agent = settings.http_settings.identity
        rules = Robots(robots_text(answer.body) if has_rules else "", agent)
        if not rules.allows(url):
            finding = f"forbids this URL to {product_token(agent)}"
            return [fault("robots.txt", finding, f"start at another page, or {_ASK}"), NOT_ASKED]
        checks = [_check_rules(rules) if has_rules else ok("robots.txt", "there is none")]
        try:
            return [*checks, *_check_response(await visitor.fetch(url), rules)]
        except FetchError as error:
            return [*checks, _failed("Page", error)]
        except UnreadableError as error:
            return [*checks, fault("Page", str(error), "start at a web page")]


def _failed(name: str, error: FetchError) -> Check:
    remedy = "check the address and your connection"
    if "certificate" in str(error):
        remedy = "if you trust its issuer, name that one's certificate in SSL_CERT_FILE"
    elif error.failure.blame == "proxy":
        remedy = "check the proxy's address and login"
    elif name == "Page" and error.failure.blame != "transient":
        remedy = "start at another page"
    return fault(name, str(error), remedy)


def _check_rules(rules: Robots) -> Check:
    finding = "allows this URL"
    if rules.sitemaps:
        finding += f", and names {counted(len(rules.sitemaps), 'sitemap')}"
    if rules.crawl_delay:
        finding += f"; it asks for {rules.crawl_delay:g} s between requests"
    if rules.crawl_delay >= _SLOW:
        pace = f"allow an hour for every {counted(round(3600 / rules.crawl_delay), 'page')}"
        return warning("robots.txt", finding, pace)
    return ok("robots.txt", finding)


def _check_response(response: Response, rules: Robots) -> Iterator[Check]:
    status = f"HTTP {response.status}"
    if target := response.redirect_target():
        yield warning("Page", f"{status}, a redirect to {target}", "check that address too")
    elif 200 <= response.status < 300:
        yield from _check_page(response, rules)
    elif block_page := block_page_in_error(response, Page):
        yield _blocked(block_page)
    elif response.status == 429 or response.status >= 500:
        yield fault("Page", status, "try again later, with a longer --delay")
    else:
        yield fault("Page", status, _REMEDIES[LOGIN if response.status == 403 else MISSING])


def _blocked(block_page: BlockPage) -> Check:
    return fault(
        "Page", f"{block_page.reason}: {block_page.evidence}", _REMEDIES[block_page.reason]
    )


def _check_page(response: Response, rules: Robots) -> Iterator[Check]:
    page = parse(response, Page)
    if block_page := block_page_in_success(page, response):
        yield _blocked(block_page)
        return
    links = counted(len(page.links), "link")
    finding = f"{counted(len(page.text), 'character')} of text, and {links}"
    yield ok("Page", f"“{page.title}”: {finding}" if page.title else finding)
    if is_shell(page):
        yield warning("Scripts", "scripts make its content", "a crawl needs the browser for it")
    if page.noindex:
        yield warning("Robots tag", "noindex, so the page is left out", _ASK)
    if page.nofollow:
        yield warning("Robots tag", "nofollow, so its links are not followed", "give more seeds")
    if refused := rules.opt_outs.of(page.url, page.tdm_reserved is False).union(page.opt_outs):
        finding = f"its publisher refuses {', '.join(sorted(refused))}"
        yield warning("Opt-outs", finding, "`salticid export --allowed-for` leaves such pages out")
