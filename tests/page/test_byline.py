import json

import pytest

from salticid.page.page import ParsedPage

PROSE = (
    "<p>Die Küstenseeschwalbe brütet an den Ufern des Nordens und überwintert am Rand des südlichen"
    " Eises. Sie folgt den Winden, und so ist ihr Weg viel länger als die gerade Linie.</p>"
) * 4
COMMENTS = "<div class=comments><p class=author>Bert Bach<p><time datetime=2015-01-02></div>"


def page(top, head="", lang="de", end="", url="https://vogelwarte.test/a"):
    html = f"<html lang='{lang}'><head>{head}</head><body>{top}{PROSE}{end}{COMMENTS}"
    return ParsedPage(html, url)


@pytest.mark.parametrize(
    ("title", "top", "expected"),
    [
        (
            "Zugvögel – ein Rätsel | Warte",
            "<h1>Zugvögel – ein Rätsel</h1>",
            "Zugvögel – ein Rätsel",
        ),
        (
            "Das Blog der Warte » Zug",
            "<h1><a href=/>Das Blog der Warte</a></h1><h2>Zug</h2>",
            "Zug",
        ),
        ("Alles über Seeschwalben", "<h1>Der längste Flug</h1>", "Der längste Flug"),
        ("Zug: Der Flug", "<h1><span>Zug</span><span>Der Flug</span></h1>", "Zug: Der Flug"),
        (
            "Der weite Flug",
            "<h1><span>Zug</span> <span>Der weite Flug</span></h1>",
            "Der weite Flug",
        ),
        ("Vogelwarte: Der Flug", "<div>Der Flug</div>", "Der Flug"),
        ("Flug - Natur - Vogelwarte", "<h1>Vogelwarte</h1><h2>Flug</h2>", "Flug"),
        ("Der längste Flug - Tagblatt", "", "Der längste Flug"),
        ("北极燕鸥的迁徙_鸟类网", "", "北极燕鸥的迁徙"),
        ("Vogelwarte", "", "Vogelwarte"),
    ],
)
def test_the_headline_is_the_title_without_the_site(title, top, expected):
    found = page(top, f"<title>{title}</title>")
    assert (found.headline, found.title) == (expected, title)


@pytest.mark.parametrize(
    ("byline", "expected"),
    [
        ("Von Anna Berg und Jan van der Kolk", "Anna Berg, Jan van der Kolk"),
        ("Veröffentlicht am 3. März 2021 von <a href=/x>annab</a> in Natur", "annab"),
        ("Text: Anna Berg | Foto: Jan Kolk", "Anna Berg"),
        ("By Anna Berg, Senior Writer", "Anna Berg"),
        ("Written by Anna Berg March 3, 2021", "Anna Berg"),
        ("Publié le 3 mars 2021 par Anne Dupont", "Anne Dupont"),
        ("Автор: Анна Берг", "Анна Берг"),
        ("作者：王小明", "王小明"),
        ("<a href=/autoren/berg>Anna Berg</a> · 5 Minuten", "Anna Berg"),
        ("<span class=post-author><b class=name>Anna Berg</b> Mehr Artikel</span>", "Anna Berg"),
        ("<img src=/a.jpg alt='Porträt Anna Berg'>Anna Berg", "Anna Berg"),
        ("Foto von Jan Kolk", None),
        ("Die Reise von Nils Holgersson", None),
        ("Aktuelle Nachrichten", None),
    ],
)
def test_authors_are_read_from_the_byline_and_not_from_comments(byline, expected):
    assert page(f"<h1>Flug</h1><p>{byline}").author == expected


def test_a_guests_byline_outweighs_the_uploader_and_a_person_the_site():
    uploader = "<meta name=author content='Jan Kolk'>"
    assert page("<h1>Flug</h1><p>Von Anna Berg", uploader).author == "Anna Berg"
    site = json.dumps({"@type": "Article", "author": {"name": "Vogelwarte"}})
    linked = f"<script type=application/ld+json>{site}</script>"
    assert page("<h1>Flug</h1>", linked + uploader).author == "Jan Kolk"


@pytest.mark.parametrize(
    ("byline", "lang", "expected"),
    [
        ("3. März 2021", "de", "2021-03-03"),
        ("Aktualisiert am 05.06.2022, erschienen am 03.04.2021", "de", "2021-04-03"),
        (
            "<time datetime=2022-06-05>neu</time> <time datetime=2021-04-03>alt</time>",
            "",
            "2021-04-03",
        ),
        ("03/04/2021", "fr", "2021-04-03"),
        ("03/04/2021", "en-US", "2021-03-04"),
        ("03/04/2021", "en", None),
        ("2021年3月4日", "ja", "2021-03-04"),
        ("Am 3. März 2021 kam der erste Vogel an.", "de", None),
        ("3. März 2999", "de", None),
        ("", "de", None),
    ],
)
def test_the_date_is_the_earliest_in_the_byline(byline, lang, expected):
    assert page(f"<h1>Flug</h1><p>{byline}", lang=lang).published == expected


def test_a_date_after_the_text_or_in_the_url_counts_but_not_that_of_a_build():
    assert page("<h1>Flug</h1>", end="<p>Geschrieben am 3. März 2021").published == "2021-03-03"
    assert page("<h1>Flug</h1>", url="https://a.test/2021/03/04/flug").published == "2021-03-04"
    assert page("<h1>Flug</h1>", end="<p>Last updated on Oct 7, 2025").published is None
    rebuilt = "<meta property=article:published_time content=2024-01-01T10:00:00Z>"
    assert page("<h1>Flug</h1><p>3. März 2021", rebuilt).published == "2021-03-03"
