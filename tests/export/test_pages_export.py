import io
import json

import pyarrow.parquet
import pytest
from loopback import html

import salticid

FIELDS = """url status title text kind relevance relevant depth parent language published
duplicate_of fetched_at"""
TITLE = "=cmd|calc é <b>[x](y)"


@pytest.fixture(autouse=True)
def crawled(web, collection):
    web.routes["/"] = html("Home", "Plain <em>words</em> here.", [("/odd", "@odd link")])
    web.routes["/odd"] = html(TITLE, "Red \x1b[31m alert \x9b and \u2028 more.")
    collection.crawl(web.url(), delay=0)


def exported(collection, what, format):
    output = io.BytesIO()
    collection.export(what, output, format=format)
    return output.getvalue().decode()


def test_json_lines_have_the_promised_fields(web, collection):
    home, odd = map(json.loads, exported(collection, "pages", None).splitlines())
    assert set(FIELDS.split()) <= home.keys()
    assert (home["status"], home["relevant"], home["parent"]) == (200, None, None)
    assert (odd["title"], odd["depth"], odd["parent"]) == (TITLE, 1, web.url())
    assert home["fetched_at"].endswith("Z")


def test_links(web, collection):
    link = {"source": web.url(), "target": web.url("/odd"), "text": "@odd link"}
    assert list(collection.records("links")) == [link]


@pytest.mark.parametrize("what", ["pages", "links"])
def test_parquet_holds_the_same_records(collection, tmp_path, what):
    collection.export(what, tmp_path / "out.parquet")
    table = pyarrow.parquet.read_table(tmp_path / "out.parquet")
    rows = table.to_pylist()
    for row in rows if what == "pages" else ():
        row["opt_outs"] = json.loads(row["opt_outs"])
    assert rows == list(collection.records(what))


@pytest.mark.parametrize("format", ["jsonl", "csv", "text", "markdown"])
@pytest.mark.parametrize("what", ["pages", "links"])
def test_nothing_exported_can_drive_a_terminal(collection, what, format):
    text = exported(collection, what, format)
    assert "/odd" in text
    assert not {"\x1b", "\x9b"} & set(text)


def test_markdown_goes_to_a_folder_as_a_file_for_each_page(collection, tmp_path):
    assert collection.export("pages", tmp_path / "out", format="markdown") == 2
    home, odd = (path.read_text("utf-8") for path in sorted((tmp_path / "out").iterdir()))
    assert "*words*" in home
    assert r"\<b\>\[x\]" in odd


def test_a_failed_export_leaves_the_earlier_file(collection, tmp_path):
    (tmp_path / "out.jsonl").write_text("earlier")
    with pytest.raises(salticid.UsageError, match="no topic"):
        collection.export("pages", tmp_path / "out.jsonl", relevant=True)
    assert (tmp_path / "out.jsonl").read_text() == "earlier"
