"""A crawl that finds little says so, and looks elsewhere."""

import pytest
from loopback import html, prose
from search.corpus import SENSES

from salticid import UsageError


def test_a_crawl_that_finds_nothing_says_so_while_it_runs(web, crawl, caplog):
    links = [f"/{number}" for number in range(70)]
    web.fallback = lambda request: html("Law", f"{SENSES['senate']} {prose(request.path)}", links)
    web.routes["/7"] = html("Pillows", f"A soft pillow is filled with down. {prose(7)}")
    done = crawl("/", "volcanoes", delay=0.03)
    (note,) = [note for note in done.notes if note.startswith("Little looks relevant: 0 of 71")]
    assert note.count(web.origin) == 3 and "--example" in note
    assert "Little looks relevant" in caplog.text


def test_a_language_that_the_model_does_not_know_is_named(web, crawl):
    text = "Ndege ni wanyama wenye manyoya na mabawa ambao hutaga mayai na wengi wao huweza kuruka."
    web.routes["/"] = f"<html lang=sw><title>Ndege</title><p>{text * 4}"
    assert "does not know (sw)" in " ".join(crawl("/", "birds").notes)


def test_a_topic_behind_a_page_that_does_not_name_it_is_reached(web, crawl):
    """Each page on tax leads to more of them, without end."""

    def tax(request):
        onward = [(f"{request.path}{digit}", f"Income tax form {digit}") for digit in range(4)]
        return html("Tax", f"The income tax is due in April. {prose(request.path, 30)}", onward)

    web.fallback = tax
    web.routes["/"] = html("Home", links=[("/t", "Nature of the tax"), ("/x", "Miscellaneous")])
    web.routes["/x"] = html("Miscellaneous", links=[("/heron", "Heron")])
    web.routes["/heron"] = html("Heron", SENSES["heron"])
    crawl("/", "birds", max_pages=60)
    assert "/heron" in web.paths


@pytest.mark.parametrize("topic", [" ", "?!", "***"])
def test_a_topic_with_no_words_is_refused(crawl, topic):
    with pytest.raises(UsageError, match="topic"):
        crawl("/", topic)
