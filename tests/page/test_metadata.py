import json

import pytest

from salticid.page.page import ParsedPage, read_page


def page(html, headers=None):
    return ParsedPage(html, "https://birds.test/a", headers)


def linked_data(value):
    return f"<script type='application/ld+json'>{json.dumps(value)}</script>"


def test_meta_tags():
    found = page(
        "<html lang=en-GB><title> Gulls &amp;\n terns </title><link rel=Canonical href=/gulls>"
        "<meta name=Description content='Shore birds'><meta name=author content='The Editors'>"
        "<meta property=article:published_time content=2021-03-04T05:06:07Z><p>Text"
    )
    assert (found.author, found.canonical) == ("The Editors", "https://birds.test/gulls")
    reading = read_page(found)
    assert (reading.title, reading.description) == ("Gulls & terns", "Shore birds")
    assert (reading.language, reading.published) == ("en", "2021-03-04T05:06:07+00:00")


def test_what_is_unknown_is_none():
    found = page("<p>Hello")
    assert {found.description, found.author, found.published, found.language} == {None}


def test_a_heading_stands_in_for_the_title():
    assert page("<svg><title>Icon</title></svg><h1>Terns</h1>").title == "Terns"


def test_json_ld_with_references_beside_a_broken_script():
    article = {"@type": "Article", "author": [{"@id": "#a"}, "Desk"], "datePublished": "2020-01-02"}
    graph = {"@graph": [article, {"@id": "#a", "name": "Staff"}, 5]}
    found = page("<script type='application/ld+json'>{oops</script>" + linked_data(graph))
    assert (found.author, found.published) == ("Staff, Desk", "2020-01-02")


def test_byline():
    assert page("<p class=byline>By The Editors</p>").author == "The Editors"


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("2021-03-04 05:06", "2021-03-04T05:06:00"),
        ("2021-03-04T05:06:07.123+0200", "2021-03-04T05:06:07+02:00"),
        ("2021/3/4", "2021-03-04"),
        ("March 4th, 2021", "2021-03-04"),
        ("Thu, 04 Mar 2021 05:06:07 GMT", "2021-03-04"),
        ("4. März 2021", "2021-03-04"),
        ("Sept. 4, 1887", "1887-09-04"),
        ("March 2021", None),
        ("03/04/2021", None),
        ("2021-13-45", None),
        ("0001-01-01T00:00:00", None),
        ("PT5M", None),
    ],
)
def test_dates(written, expected):
    assert page(f"<time datetime='{written}'>then</time>").published == expected


@pytest.mark.parametrize(
    ("meta", "header", "expected"),
    [
        ("name=ROBOTS content='NoIndex, follow'", "", (True, False)),
        ("name=salticid content=nofollow", "", (False, True)),
        ("name=robots content=none", "", (True, True)),
        ("name=otherbot content=none", "", (False, False)),
        ("name=robots content='max-image-preview: none'", "", (False, False)),
        ("name=robots content=nofollow", "noindex", (True, True)),
        ("", "otherbot: noindex, nofollow", (False, False)),
        ("", "otherbot: noindex, salticid: nofollow", (False, True)),
        ("", "unavailable_after: Fri, 25 Jun 2010 15:00:00 PST, noindex", (True, False)),
    ],
)
def test_robot_directives(meta, header, expected):
    reading = read_page(page(f"<meta {meta}>", {"X-Robots-Tag": header}))
    assert (reading.noindex, reading.nofollow) == expected
