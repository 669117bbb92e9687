import re

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from loopback import prose
from markdown_it import MarkdownIt

import salticid
from salticid.page.markdown import Part
from salticid.page.markdown.chunks import chunks_of

CODE = "\n".join(f"step_{n}()  # then {n + 1}" for n in range(60))
ROWS = "".join(f"<tr><td>Pool {n}<td>{n * 7} cm" for n in range(80))
PARAGRAPHS = [f"<p>{prose(n, 25)}</p>" for n in range(40)]


def manual(paragraphs=PARAGRAPHS, more=""):
    return (
        f'<title>Gauges - Marsh</title><h1 id="top">Gauges</h1>{more}<h2 id="setup">Setting up</h2>'
        f"<p>Drive the post in.<h3>In winter</h3><p>Break the ice.<pre>{CODE}</pre>"
        f'<h2 id="größe">Depths</h2><table><tr><th>Pool<th>Depth{ROWS}</table>'
        f'<h2 id="log">The log</h2>{"".join(paragraphs)}'
    )


def cut(html, size):
    return list(chunks_of(salticid.analyze(html, "http://marsh.test/").markdown_parts(), size))


@pytest.fixture
def chunks(web, crawl, collection):
    def of(html, **options):
        web.routes["/"] = html
        crawl(**options)
        return list(collection.records("chunks", chunk_size=600))

    return of


def test_each_has_its_headings_and_the_anchor_of_its_section(web, chunks):
    first, second, *rest = found = chunks(manual())
    assert first["text"] == "# Gauges {#top}\n\n## Setting up {#setup}\n\nDrive the post in."
    assert (first["url"], first["page_url"]) == (web.url("/#setup"), web.url())
    assert second["headings"] == ["Gauges", "Setting up", "In winter"]
    assert second["anchor"] == "setup"
    assert rest[1]["url"] == web.url("/#gr%C3%B6%C3%9Fe")
    assert len({chunk["id"] for chunk in found}) == len(found)


def test_code_stays_whole_and_each_piece_of_a_table_has_its_header(chunks):
    texts = [chunk["text"] for chunk in chunks(manual())]
    assert [text for text in texts if len(text) > 600] == [f"```\n{CODE}\n```"]
    tables = [text for text in texts if " cm" in text]
    assert len(tables) > 2 and all("| Pool | Depth |\n| --- | --- |\n" in each for each in tables)
    assert re.findall(r"\| Pool (\d+) \| \d+ cm \|", "".join(tables)) == list(map(str, range(80)))


def test_after_an_edit_only_its_chunk_differs(chunks):
    before = chunks(manual())
    after = chunks(manual().replace("Drive the", "Push the"), refresh=True)
    assert [each["id"] for each in before] == [each["id"] for each in after]
    assert before[0]["hash"] != after[0]["hash"] and before[1:] == after[1:]


def test_a_new_paragraph_or_section_leaves_the_other_chunks_as_they_were():
    before = cut(manual(), 600)
    for at in range(0, 40, 3):
        edited = [*PARAGRAPHS[:at], f"<p>{prose('new', 20)}</p>", *PARAGRAPHS[at:]]
        after = cut(manual(edited), 600)
        assert len([chunk for chunk in before if chunk not in after]) <= 3
    after = cut(manual(more="<h2>News</h2><p>None."), 600)
    assert after[2:] == before[1:] and after[1].name == before[0].name


def test_a_gone_page_keeps_its_chunks_and_says_so(web, chunks, collection):
    web.routes["/old"] = "<title>Old</title><p>Soon gone."
    chunks('<a href="/old">Old</a>')
    del web.routes["/old"]
    home, old = chunks('<a href="/old">Old</a>', refresh=True)
    assert home["gone_at"] is None and old["gone_at"] and old["text"] == "Soon gone."


@pytest.mark.parametrize(
    ("heading", "link"),
    [
        ("Tides", "#/guide"),
        ('<a href="#/guide?id=tides">Tides</a>', "#/guide?id=tides"),
        ('<a href="/#/guide#tides">Tides</a>', "#/guide#tides"),
        ('<a href="#/other?id=tides">Tides</a>', "#/guide"),
        ('<a href="#tides">Tides</a>', "#/guide"),
    ],
)
def test_on_a_route_only_the_sites_own_link_can_name_a_section(heading, link):
    page = salticid.analyze(f'<h2 id="tides">{heading}</h2>', "http://marsh.test/#/guide")
    assert page.link_to("tides") == f"http://marsh.test/{link}"


def test_a_long_paragraph_is_cut_between_sentences_and_not_in_a_link():
    sentence = 'See <a href="/{0}">no. {0}. Really</a> for {1}'
    html = " ".join(sentence.format(n, prose(n, 5)) for n in range(30))
    texts = [chunk.text for chunk in cut(html, 300)]
    assert all(text.startswith("See [") and text.endswith(".") for text in texts)
    assert max(map(len, texts)) <= 300


def test_text_cut_out_of_a_list_does_not_become_code():
    html = f"<ul><li>One<ul><li>Two<ul><li>{''.join(PARAGRAPHS[:9])}</ul></ul><li>Last</ul>"
    texts = [chunk.text for chunk in cut(html, 400)]
    assert len(texts) > 3 and not any("<code>" in MarkdownIt().render(text) for text in texts)


@given(st.lists(st.text("ab 。.鳥", min_size=1, max_size=300).filter(str.strip), max_size=6))
def test_no_letter_is_lost_or_doubled(texts):
    found = list(chunks_of([Part(text.strip()) for text in texts], 50))
    assert "".join("".join(each.text for each in found).split()) == "".join("".join(texts).split())
    assert len({each.name for each in found}) == len(found)


@pytest.mark.parametrize(("what", "size"), [("chunks", 0), ("chunks", "big"), ("pages", 500)])
def test_a_wrong_size_is_refused(chunks, collection, what, size):
    chunks("<p>Words")
    with pytest.raises(salticid.UsageError, match="chunk_size"):
        list(collection.records(what, chunk_size=size))


@pytest.mark.parametrize("what", ["pages", "chunks"])
def test_markdown_files_open_with_front_matter(web, chunks, collection, tmp_path, what):
    title = 'No: "---" \\ #1 \u2028é'
    chunks(f"<title>{title}</title><h1>Gauges</h1><p>Words")
    collection.export(what, tmp_path / "out", format="markdown")
    [file] = (tmp_path / "out").iterdir()
    _, matter, body = re.split(r"(?m)^---\n", file.read_text("utf-8"))
    fields = yaml.safe_load(matter)
    assert (fields["title"], fields["url"]) == (title, web.url())
    assert body.count("# Gauges") == 1 and body.endswith("Words\n")
