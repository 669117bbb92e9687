"""docs/limits.md states the limits that the code holds."""

from pathlib import Path
from pkgutil import resolve_name

from salticid.core import limits

TABLE = Path(__file__).parents[2] / "docs" / "limits.md"
UNITS = {"": 1, "s": 1, "KiB": 1024, "MB": limits.MEGABYTE}

# By the words that open each row. A bare name is in core/limits.py.
ROWS = {
    "A page,": ["PAGE_BYTES"],
    "A PDF or": ["DOCUMENT_BYTES"],
    "robots.txt": ["ROBOTS_BYTES"],
    "Headers": ["HEADERS", "HEADER_BYTES", "HEAD_BYTES"],
    "Layers": ["PACKINGS"],
    "Looking up": ["LOOKUP_SECONDS", "CONNECT_SECONDS", "SILENCE_SECONDS"],
    "A whole response": ["RESPONSE_SECONDS", "LARGE_RESPONSE_SECONDS"],
    "A body": ["LARGE_BYTES", "HELD_BYTES"],
    "Tries": ["ATTEMPTS", "net.politeness:MAX_FAILURES"],
    "A wait": ["net.politeness:LONGEST_WAIT"],
    "Redirects": ["REDIRECTS", "engine.robots:_REDIRECTS"],
    "Characters in a URL": ["URL_LENGTH"],
    "Parameters": ["engine.traps:_MOST_PARAMETERS", "engine.traps:_MOST_REPEATS"],
    "URLs in a sitemap": ["SITEMAP_URLS", "SITEMAPS_PER_RUN"],
    "Cookies": ["net.cookies:_MOST_PER_SITE"],
    "Links": ["page.links:MAX_LINKS"],
    "Tags": ["page.parser_guard:MAX_TAGS"],
    "Tags on a page that": ["crawlers.forum.extraction.prefilter:MAX_TAGS"],
    "Nesting": [
        "page.parser_guard:MAX_DEPTH",
        "page.parser_guard:MAX_ATTRIBUTES",
        "page.parser_guard:MAX_NAMES",
        "page.parser_guard:MAX_FORMATTING",
    ],
    "Blocks": ["page.content:MAX_BLOCKS"],
    "Pages of a PDF": ["page.formats.pdf:MAX_PAGES", "page.formats.pdf:MAX_CHARACTERS"],
    "Things drawn": ["page.formats.pdf:MAX_PAGE_OBJECTS"],
    "Elements of an office": ["page.formats.office:MAX_TAGS", "page.formats.pdf:MAX_CHARACTERS"],
    "Memory and time": ["PDF_MEMORY_BYTES", "PDF_SECONDS"],
    "Requests of one": ["BROWSER_REQUESTS", "BROWSER_BYTES"],
    "A page's time": ["SCRIPT_SECONDS", "RENDER_SECONDS"],
    "Times that one page": ["LIST_PARTS"],
    "Characters in a query": ["QUERY_LENGTH", "search.query:_MOST_WORDS"],
    "A seed list": ["core.files:USER_FILE_BYTES"],
    "Characters in a CSV cell": ["export.writer:CELL_CHARACTERS"],
    "Workers": ["core.settings:MOST_WORKERS"],
}


def amount(text):
    number, _, unit = text.strip().partition(" ")
    return int(number.replace(",", "")) * UNITS[unit]


def constant(name):
    return resolve_name(f"salticid.{name}") if ":" in name else getattr(limits, name)


def test_the_table_agrees_with_the_code():
    lines = TABLE.read_text("utf-8").splitlines()
    rows = [line.split(" | ") for line in lines if line.startswith("| ")][1:]
    for (what, stated, _), (opening, names) in zip(rows, ROWS.items(), strict=True):
        assert what.startswith(f"| {opening}")
        assert list(map(amount, stated.split(";"))) == list(map(constant, names)), what


def test_the_table_leaves_out_no_limit():
    listed = {name for names in ROWS.values() for name in names}
    assert {name for name in vars(limits) if name.isupper()} - listed == {"MEGABYTE"}
