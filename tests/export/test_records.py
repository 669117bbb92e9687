"""The rows that a user's crawler yields, in each format and in the reports."""

import csv
import json
import re

import pyarrow.parquet
import pytest
from loopback import html

import salticid

HOSTILE = "=1+1\x1b[2J\x00\r\n# <b>bold</b> [link](javascript:x)"
ROWS = [
    {"url": "item/1", "price": 4.5, "stock": -3, "isbn": 10**30, "sold": True, "note": None},
    {"url": 7, "tags": ["a", {"b": [None]}], "sizes": []},
    {"url": "javascript:alert(1)", HOSTILE: HOSTILE},
    {"name": HOSTILE, "page_url": "not the column", "": ""},
    {"only": None},
    {},
]


class Shop(salticid.Crawler):
    def __init__(self, url):
        self.url = url

    def start(self):
        yield salticid.Request(self.url)

    def on_page(self, request, data):
        yield from ROWS


@pytest.fixture
def exported(web, collection, tmp_path):
    web.routes["/"] = html("Shop")
    collection.run(Shop(web.url()), delay=0)

    def export(name):
        collection.export("records", tmp_path / name)
        return tmp_path / name

    return export


def test_json_csv_and_parquet_keep_every_value(web, exported):
    lines = list(map(json.loads, exported("rows.jsonl").read_bytes().splitlines()))
    assert [line["fields"] for line in lines] == ROWS
    assert [line["url"] for line in lines] == [web.url("/item/1")] + [web.url()] * 5

    table = pyarrow.parquet.read_table(exported("rows.parquet"))
    assert list(map(json.loads, table["fields"].to_pylist())) == ROWS
    assert table.schema.field("form_id").type == pyarrow.int64()

    with exported("rows.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [json.loads(row["fields"]) for row in rows] == ROWS
    assert not [cell for row in rows for cell in row.values() if cell.startswith("=")]


def test_text_and_markdown_show_every_value_harmlessly(exported):
    text, markdown = (exported(name).read_text("utf-8") for name in ("rows.txt", "rows.md"))
    assert "price: 4.5\nstock: -3\n" in text
    assert 'tags: ["a",{"b":[null]}]' in text
    assert not re.search("[\x00\x1b]", text + markdown)
    assert "- price: 4.5\n" in markdown
    assert not re.search(r"(?<!\\)<|(?<!\\)\]\(javascript", markdown)
    assert len(re.findall(r"^## \[.+\]\(http", markdown, re.MULTILINE)) == len(ROWS)


def test_status_counts_the_rows_and_why_traces_them(web, collection, exported, cli):
    status = collection.status()
    assert (status["crawler_records"], status["databases"]) == (len(ROWS), None)
    assert re.search(r"Crawlers' rows +6", cli("status", "-c", collection.path).stdout)
    found = collection.why(web.url("/item/1"))
    assert (found["shows"], found["url"], found["command"]) == ("record", web.url(), "Shop")
    assert [step["url"] for step in found["path"]] == [web.url()]
