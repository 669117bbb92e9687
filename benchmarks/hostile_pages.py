"""Time and memory to read hostile pages as they grow: python hostile_pages.py [MEGABYTES] [SHAPE…]

Each shape is read at a quarter, a half and the whole of the size (10 MB by default), in a process
of its own, as a crawl reads it and as Markdown. `growth` is the last time over the first: 4 is in
step with the input, and 16 is quadratic. The last line printed is JSON.
"""

import json
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import count

from salticid import Page
from salticid.core.errors import UnreadableError
from salticid.ml.simhash import fingerprint
from salticid.page.formats import process
from salticid.page.formats.pdf import read_pdf
from salticid.page.page import read_page

MOST_MEMORY = 1_500_000_000
URL = "https://birds.test/page"
STYLED = "<div class=box>Terns</div>" * 30
FORUM = "<title>Forum</title>"
JSON_LD = "<script type=application/ld+json>"

Shape = Callable[[int], bytes]


def repeated(unit: str, before: str = "", after: str = "") -> Shape:
    """`unit` until the size is reached, with a new number for each `#`."""

    def make(size: int) -> bytes:
        page, numbers = bytearray(before.encode()), count()
        parts = unit.split("#")
        while len(page) < size:
            page += "".join(f"{part}{next(numbers)}" for part in parts[:-1]).encode()
            page += parts[-1].encode()
        return bytes(page) + after.encode()

    return make


def pdf(unit: str, before: str = "", after: str = "", *, as_links: bool = False) -> Shape:
    """One page, whose drawing or whose list of links is `unit` repeated."""

    def make(size: int) -> bytes:
        part = repeated(unit, before, after)(size)
        words = b"BT /F 1 Tf " + b"(terns fly south) Tj " * (size // 200) + b"ET"
        drawing, links = (words, part) if as_links else (part, b"")
        return (
            b"%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
            b"2 0 obj<</Type/Pages/Count 1/Kids[3 0 R]>>endobj\n"
            b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Annots[%b]"
            b"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n"
            b"4 0 obj<</Length %d>>stream\n%b\nendstream endobj\ntrailer<</Root 1 0 R>>"
        ) % (links, len(drawing), drawing)

    return make


SHAPES: dict[str, Shape] = {
    "nesting": repeated("<div class=inner-box>x"),
    "nested-tables": repeated("<table><tr><td class=cell><a href=/#>a link to a page of ours"),
    "nested-menus": repeated("<nav class=menu><a href=/#>x</a>", after="<h1>Terns</h1>"),
    "nested-bylines": repeated("<span class=author><time>" + "word " * 20),
    "unclosed-formatting": repeated("<p><b id=#>a few words of text"),
    "tiny-tags": repeated("<p>x"),
    "paragraphs": repeated("<p class=line>Line #.", STYLED),
    "long-blocks": repeated("<p class=line>#" + " terns fly south" * 35, STYLED),
    "word": repeated("x" * 100, STYLED + "<p>"),
    "spaces": repeated(" " * 100, STYLED + "<p>x", "x"),
    "title": repeated("terns " * 20, "<title>", "</title>" + STYLED * 300),
    "value": repeated("x " * 50, STYLED + "<div role=a id='", "'>x"),
    "attributes": repeated(" a#", "<p", ">x"),
    "attribute-names": repeated("<p" + " a#" * 20 + ">x"),
    "tag-names": repeated("<my-element-#>x</my-element>"),
    "open-signs": repeated("<a" + "=" * 30, "<p>"),
    "open-comments": repeated("<!-- <a b='" + "-" * 30, "<p>"),
    "entities": repeated("&amp&notanentity;&not", "<p>"),
    "table": repeated("<tr>" + "<td class=number>the number #</td>" * 10, "<table>"),
    "text-in-table": repeated("<tr><td class=cell>#</td>" + "stray words " * 30, "<table>"),
    "stray-ends": repeated("</z a='#'>" + "some words " * 30, "<p>"),
    "stray-cells": repeated("<td class='#'>" + "some words " * 30, "<p>"),
    "links": repeated("<a href='../#?q=é'>Link #</a> and some words ", "<p>"),
    "options": repeated("<option value=#>Choice #", "<form><select>"),
    "metas": repeated("<meta name=author content='Writer #'>"),
    "json-ld": repeated('{"@id":"#","name":"N","author":{"@id":"1"}},', JSON_LD + "[", "1]"),
    "json-ld-names": repeated(
        '{"author":{"@id":"1"}},',
        JSON_LD + '[{"@id":"1","name":"' + "&amp; " * 20_000 + '"},',
        "1]",
    ),
    "json-ld-depth": repeated('{"@graph":[', JSON_LD),
    "forum-posts": repeated(
        "<div class=post><a href=/user/#>user#</a> 3 May 2021 10:15<p>#" + " words" * 20 + "</div>",
        FORUM,
    ),
    "forum-list": repeated(
        "<li><a href=/topic/#>A thread about terns #</a> # replies, today", FORUM
    ),
    "forum-nesting": repeated("<div class=post><a href=/user/#>u</a> 10:15 some words", FORUM),
    "text-links": repeated("see https://birds.test/# "),
    "pdf-words": pdf("(terns fly south #) Tj 0 -1 Td ", "BT /F 1 Tf ", "ET"),
    "pdf-line": pdf("(tern #) Tj ", "BT /F 1 Tf ", "ET"),
    "pdf-links": pdf(
        "<</Subtype/Link/Rect[0 0 600 800]/A<</S/URI/URI(https://birds.test/#)>>>>", as_links=True
    ),
}


def read(shape: str, size: int) -> tuple[float, int, bool]:
    """CPU seconds, peak megabytes, and whether the page was refused."""
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
    process.read_in_subprocess = lambda _, body, url: read_pdf(body, url)  # so that it is measured
    read_page(Page(FORUM + STYLED, URL))
    page = Page(SHAPES[shape](size), URL)
    started, is_refused = time.process_time(), False
    try:
        fingerprint(read_page(page).text)
        _ = page.markdown
    except UnreadableError:
        is_refused = True
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000
    return round(time.process_time() - started, 3), megabytes, is_refused


def main() -> None:
    size = int(float(sys.argv[1]) * 1e6) if sys.argv[1:] else 10_000_000
    figures = {}
    for shape in sys.argv[2:] or SHAPES:
        with ProcessPoolExecutor(1) as pool:
            runs = [pool.submit(read, shape, size // share).result() for share in (4, 2, 1)]
        seconds, megabytes, refusals = zip(*runs, strict=True)
        figures[shape] = {
            "seconds": seconds,
            "growth": round(seconds[-1] / max(seconds[0], 0.001), 1),
            "megabytes": megabytes[-1],
            "refused": refusals[-1],
        }
        print(shape, figures[shape], file=sys.stderr)
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
