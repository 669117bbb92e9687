"""A page's headings and sections, as they are stored."""

import pytest

import salticid
from salticid.export.stored import stored_markdown, stored_section
from salticid.page.page import read_page
from salticid.store.folder import reading

MANUAL = """<title>Pumps</title><nav><h2>Menu</h2></nav>
<section id="pumps"><h1>Pumps<a href="#pumps">¶</a></h1><p>Two kinds are in use.</p>
<table><tr><td>Wind</td><td>3</td></tr></table>
<h2 id="wind">Wind <em>pumps</em></h2><p>They need a breeze.</p>
<h3><a name="größe"></a>Size</h3><p>Up to nine metres.</p>
<dl><dt id="pump.start">start()</dt><dd>Frees the brake.</dd><dt>stop()</dt><dd>Sets it.</dd></dl>
<a id="steam"></a> <h2>Steam pumps</h2><p>They need coal.</p>
<h2>Others</h2><p>None is left.</p></section>"""


def test_the_outline_and_sections_of_a_stored_page(tmp_path, collection):
    (tmp_path / "pumps.html").write_text(MANUAL, "utf-8")
    collection.add([tmp_path / "pumps.html"])
    with reading(collection.path) as store:
        page = store.pages.by_id(1)
        outline = store.pages.outline(page.id)
        assert [(each.level, each.text, each.anchor) for each in outline] == [
            (1, "Pumps", "pumps"),
            (2, "Wind pumps", "wind"),
            (3, "Size", "größe"),
            (2, "Steam pumps", "steam"),
            (2, "Others", None),
        ]
        assert all(page.text.startswith(each.text, each.offset) for each in outline)
        assert stored_section(store, page, "pumps") == stored_markdown(store, page)
        assert stored_section(store, page, "absent") is None


@pytest.mark.parametrize(
    ("anchor", "first", "last"),
    [
        ("wind", "## Wind", "Sets it."),
        ("gr%C3%B6%C3%9Fe", "### Size", "Sets it."),
        ("steam", "## Steam", "They need coal."),
        ("pump.start", "start()", "Frees the brake."),
    ],
)
def test_an_anchor_names_a_section_or_a_term(anchor, first, last):
    section = salticid.analyze(MANUAL, "http://docs.test/").section(anchor)
    assert section.startswith(first) and section.endswith(last)


def test_plain_text_has_no_outline():
    assert read_page(salticid.analyze(b"Just a line.", "http://docs.test/")).outline == []
