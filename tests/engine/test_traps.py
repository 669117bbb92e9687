"""Simulated sites of 20 real pages, each with one kind of trap, and large sites with none."""

import calendar
import random
from datetime import date, timedelta
from urllib.parse import parse_qsl, urlencode

import pytest
from loopback import Reply, html, prose

FACETS = {
    "color": ["red", "blue", "green", "black", "white"],
    "size": ["s", "m", "l", "xl"],
    "brand": ["acme", "zenith", "orbit", "nova"],
    "fabric": ["wool", "linen", "silk"],
}
MENU = ["about", "services", "team", "news", "prices", "contact"]
MONTHS = "Januar Februar März April Mai Juni Juli August September Oktober November Dezember"


def name_of(number):
    return prose(f"name {number}", 2).rstrip(".").title()


def items(numbers):
    return [(f"/item/{number}", name_of(number)) for number in numbers]


def with_items(trap, count=18):
    """The home page leads to the trap first, so that it has every chance to take over."""

    def serve(request):
        if request.path.startswith("/item/"):
            return html(name_of(request.path[6:]))
        return trap(request.path) or Reply("not found", 404)

    return serve, ["/", *(f"/item/{number}" for number in range(count))]


def filtered_list(chosen, address_of):
    chance = random.Random(str(sorted(chosen.items())))
    shown = chance.sample(range(18), 18 // (1 + len(chosen)))
    links = [
        (address_of({**chosen, facet: value}), f"{value} ({chance.randrange(1, 18)})")
        for facet, values in FACETS.items()
        for value in values
    ]
    heading = " ".join(["Shirts", *chosen.values()])
    return html(heading, f"{heading}: {len(shown)} results", links + items(shown))


def path_facets():
    def address_of(chosen):
        return "/".join(["/shop", *(f"{facet}-{value}" for facet, value in chosen.items())])

    def trap(path):
        if path == "/":
            return html("Home", links=[("/shop", "Shop")])
        chosen = dict(part.split("-") for part in path.split("/")[2:])
        return filtered_list(chosen, address_of) if path.startswith("/shop") else None

    return with_items(trap)


def query_facets():
    def trap(path):
        if path == "/":
            return html("Home", links=[("/shop", "Shop")])
        chosen = dict(parse_qsl(path.partition("?")[2]))
        return filtered_list(chosen, lambda chosen: f"/shop?{urlencode(chosen)}")

    return with_items(trap)


def catch_all_route():
    def trap(path):
        """Any address that ends in a menu's name gives that page, and the links are relative."""
        name = path.strip("/").rpartition("/")[2] or "home"
        links = [(f"{each}/", each.title()) for each in MENU]
        return html(name, links=links + (items(range(13)) if name == "news" else []))

    serve, real = with_items(trap, 13)
    return serve, [*real, *(f"/{name}/" for name in MENU)]


def canonical_variants():
    options = {"lang": ["de", "fr", "es"], "currency": ["eur", "gbp", "chf"], "sort": ["a", "z"]}
    real = ["/", *(f"/item/{number}" for number in range(19))]

    def serve(request):
        path, _, query = request.path.partition("?")
        chosen = dict(parse_qsl(query))
        links = [
            (f"{path}?{urlencode({**chosen, name: value})}", value)
            for name, values in options.items()
            for value in values
        ]
        text = f"{prose(path + chosen.get('lang', ''))} {random.Random(query).uniform(9, 99):.2f}"
        onward = [(f"{url}?{query}".rstrip("?"), name) for url, name in items(range(19))]
        head = f'<link rel="canonical" href="{path}">'
        return html(path, text, links + (onward if path == "/" else [("/", "Home")]), head)

    return serve, real


def german_calendar():
    def trap(path):
        if path == "/":
            return html("Start", links=[("/termine/2024/05", "Termine"), *items(range(18))])
        if not path.startswith("/termine/"):
            return None
        year, month, *day = map(int, path.split("/")[2:])
        title = f"{day[0] if day else ''} {MONTHS.split()[month - 1]} {year}"
        nearby = (divmod(12 * year + month - 1 + step, 12) for step in (-1, 1))
        links = [(f"/termine/{y}/{m + 1:02}", f"{MONTHS.split()[m]} {y}") for y, m in nearby]
        links += [(f"/termine/{year}/{month:02}/{each}", each) for each in range(1, 29)]
        return html(f"Termine: {title}", f"Im Zeitraum {title} gibt es keine Termine.", links)

    return with_items(trap)


@pytest.mark.parametrize(
    "site", [catch_all_route, path_facets, query_facets, canonical_variants, german_calendar]
)
def test_a_site_with_a_trap_ends_by_itself_and_says_what_it_skipped(web, crawl, stored, site):
    web.fallback, real = site()
    progress = crawl(max_pages=600)
    assert progress.stop_reason == "finished"
    assert len(web.page_requests) <= 100
    assert set(real) <= set(stored())
    assert any("as traps" in note and "--retry-failed" in note for note in progress.notes)
    assert progress.complete is None


def test_what_was_taken_for_a_trap_is_fetched_on_request(web, crawl, collection):
    web.routes["/"] = html("Home", links=[(f"/day/{number}", number) for number in range(90)])
    web.fallback = html("Nothing today")
    assert crawl().pages < 40
    crawl(retry_failed=True)
    assert len(set(web.paths)) == 91
    assert collection.status()["complete"] is True


def test_a_series_that_proves_useful_later_is_taken_up_again(web, crawl, stored):
    web.routes["/"] = html("Home", links=[(f"/day/{number}", number) for number in range(200)])
    web.fallback = html("Nothing today")
    for number in range(40, 200):
        web.routes[f"/day/{number}"] = html(f"Report {number}")
    crawl()
    assert {f"/day/{number}" for number in range(40, 200)} <= set(stored())


def test_pages_that_differ_only_in_figures_are_no_trap(web, crawl):
    web.routes["/"] = html("Home", links=[(f"/station/{number}", number) for number in range(150)])

    def readings(request):
        chance = random.Random(request.path)
        return html("Readings", " ".join(f"{chance.uniform(0, 900):.2f}" for _ in range(12)))

    web.fallback = readings
    assert crawl().pages == 151


def test_later_pages_of_a_list_are_read_though_they_name_the_first_as_canonical(web, crawl, stored):
    def serve(request):
        if request.path.startswith("/item/"):
            return html(request.path)
        page = int(request.path.partition("=")[2] or 0)
        links = [(f"/list?page={min(page + 1, 59)}", "next"), *items([page])]
        return html("List", "All our items.", links, '<link rel="canonical" href="/list">')

    web.fallback = serve
    crawl("/list")
    assert {f"/item/{number}" for number in range(60)} <= set(stored())


def test_a_calendar_is_starved(web, crawl, collection):
    def day_page(request):
        day = date.fromisoformat(request.path[-10:])
        steps = [f"/day?d={day + timedelta(step)}" for step in (-1, 1, 31)]
        name = f"{calendar.day_name[day.weekday()]} {day.day} {calendar.month_name[day.month]}"
        return html(f"Events on {name}", f"Nothing is planned for {name} {day.year}.", steps)

    web.fallback = lambda request: day_page(request) if "?d=" in request.path else html("Other")
    web.routes["/"] = html("Home", links=["/day?d=2024-01-01"])
    progress = crawl(max_pages=1000)
    assert progress.stop_reason == "finished"
    assert progress.requests < 100
    assert "trap" in collection.status()["skipped_reasons"]


def test_endless_parameters_are_starved(web, crawl):
    def shop(request):
        query = request.path.partition("?")[2]
        return html("Shop", prose("shop"), [f"/shop?{query}&f{n}=1" for n in range(10)])

    web.fallback = shop
    progress = crawl("/shop", max_pages=1000)
    assert progress.stop_reason == "finished"
    assert progress.requests < 60


def test_a_long_run_of_real_pages_is_no_trap(web, crawl):
    for number in range(150):
        web.routes[f"/list?page={number}"] = html(
            "List", "See the item.", [f"/list?page={(number + 1) % 150}", f"/item/{number}"]
        )
        web.routes[f"/item/{number}"] = html(f"Item {number}")
    assert crawl("/list?page=0").pages == 300
