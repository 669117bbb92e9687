"""CSV for spreadsheets. benchmarks/spreadsheet.py opens such files in a real one."""

import codecs
import csv
import io
import subprocess
import sys
from typing import TypedDict

import pytest
from loopback import html

from salticid.export.base import Export
from salticid.export.writer import CELL_CHARACTERS, write_csv


class Pair(TypedDict):
    a: str
    b: str


def written(value):
    file = io.BytesIO()
    write_csv(Export(Pair, None, None, None), [{"a": 1, "b": value}], file)
    return io.StringIO(file.getvalue().decode(), newline="")


def cell(value):
    _, (_, text) = csv.reader(written(value))
    return text


@pytest.mark.parametrize("start", ["", " ", "\t", "\r", "\n", "\x00", "\u00a0", "\u200b", "\u3000"])
def test_no_cell_is_a_formula(start):
    for sign in "=+-@＝＋－＠":
        assert cell(f"{start}{sign}1+1").startswith("'")


def test_nor_is_one_where_semicolons_part_the_cells():
    rows = csv.reader(written('a;=1+1;+SUM(1)\n=2;"=3\n@cmd|x!y'), delimiter=";")
    assert not [text for row in rows for text in row if text.startswith(tuple("=+@"))]


@pytest.mark.parametrize(
    "value", [-5, -0.25, 1e-05, "-5", "-12.5", "1984", 'a "b", c', "List:\n- one (1)\n====", "é"]
)
def test_numbers_and_plain_text_stay_as_they_are(value):
    assert cell(value) == str(value)


@pytest.mark.parametrize("value", ["007", "12e3", "1234567890123456789", 2**62, "+4512345678"])
def test_ids_keep_every_digit(value):
    assert cell(value) == f"'{value}"


@pytest.mark.parametrize("letter", ["a", "🦉"])
def test_a_cell_too_long_for_excel_is_cut_and_the_user_told(letter, caplog):
    assert cell("a" * CELL_CHARACTERS) == "a" * CELL_CHARACTERS
    assert not caplog.text
    text = cell(letter * (CELL_CHARACTERS + 1))
    assert text.endswith(f"{letter} […]")
    assert CELL_CHARACTERS - 1 <= len(text.encode("utf-16-le")) / 2 <= CELL_CHARACTERS
    assert "Cut 1 cell" in caplog.text


def test_a_redirected_export_is_the_same_as_a_named_one(web, collection, crawl, tmp_path):
    web.routes["/"] = html("=Möwe 海鳥")
    crawl()
    collection.export("pages", tmp_path / "named.csv")
    command = [sys.executable, "-m", "salticid", "export", "pages", "--format", "csv"]
    with (tmp_path / "piped.csv").open("wb") as file:
        subprocess.run(command, cwd=tmp_path, stdout=file, check=True, timeout=120)
    content = (tmp_path / "named.csv").read_bytes()
    assert (tmp_path / "piped.csv").read_bytes() == content
    assert content.startswith(codecs.BOM_UTF8)
    assert '"\'=Möwe 海鳥"' in content.decode()
