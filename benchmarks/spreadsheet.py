"""Open the CSV of every export in LibreOffice, and compare its cells with the file's.

    python benchmarks/spreadsheet.py [--program soffice]

Each file is opened with commas between cells, and again with semicolons, as much of Europe has it.
The exit status is 1 if a cell differs or is a formula.
"""

import argparse
import csv
import subprocess
import sys
import tempfile
from html import escape
from pathlib import Path
from xml.etree import ElementTree

import salticid
from salticid.crawlers.registry import EXPORTS
from salticid.demo import forum

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from crawlers.databases.apps import Selects, listings
from loopback import Reply, Web, html

AWKWARD = [
    *("=1+1", " =1+1", "+1+1", "-1+1", "@SUM(1)", "＝1+1", "\u200b=1+1", "a;=1+1;b", "a\n=1+1\nb"),
    *("-5", "-12.5", "007", "12345678901234567890", 'Say "海鳥", Möwe 🦉', "word " * 9000),
]
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"


def collect(collection: salticid.Collection) -> None:
    with Web() as site, Web() as board, Web() as database:
        links = [(f"/{number}", escape(text)) for number, text in enumerate(AWKWARD)]
        site.routes = {path: html(text, f"<pre>{text}</pre>") for path, text in links}
        site.routes["/"] = html("Home", links=links)
        board.fallback = lambda request: forum.page(request.path) or Reply("", 404)
        database.fallback = Selects(listings(40))
        collection.crawl(site.url(), delay=0)
        collection.forum(board.url(forum.ENTRY), delay=0)
        collection.forms(database.url(), harvest=True, delay=0, max_pages=30)


def open_all(program: str, files: list[Path], delimiter: str) -> list[ElementTree.ElementTree]:
    folder = files[0].parent
    # The delimiter, the quote, UTF-8, and the row to start at.
    options = [f"--infilter=CSV:{ord(delimiter)},34,76,1", "--convert-to", "fods"]
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [program, profile, "--headless", *options, "--outdir", folder, *files]
    subprocess.run(command, check=True, capture_output=True, timeout=600)
    return [ElementTree.parse(path.with_suffix(".fods")) for path in files]


def formulas(sheet: ElementTree.ElementTree) -> int:
    return sum(f"{TABLE}formula" in cell.attrib for cell in sheet.iter(f"{TABLE}table-cell"))


def cells(row: ElementTree.Element) -> list[ElementTree.Element]:
    return [
        cell for cell in row for _ in range(int(cell.get(f"{TABLE}number-columns-repeated", 1)))
    ]


def is_same(written: str, cell: ElementTree.Element) -> bool:
    """A number by its value, and text but for its spaces."""
    if cell.get(f"{OFFICE}value-type") == "float":
        return abs(float(written) - float(cell.attrib[f"{OFFICE}value"])) < 1e-12
    shown = "".join("".join(cell.itertext()).split())
    return shown.lower() == "".join(written.split()).lower()


def differences(path: Path, sheet: ElementTree.ElementTree) -> tuple[int, int]:
    """How many cells there are, and how many of them differ."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = zip(csv.reader(file), sheet.iter(f"{TABLE}table-row"), strict=True)
        same = [is_same(*pair) for ours, its in rows for pair in zip(ours, cells(its), strict=True)]
    return len(same), same.count(False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="soffice")
    program = parser.parse_args().program
    with tempfile.TemporaryDirectory() as name:
        collection = salticid.Collection(Path(name, "collection"))
        collect(collection)
        files = [Path(name, f"{what}.csv") for what in EXPORTS]
        for path in files:
            collection.export(path.stem, path)
        control = Path(name, "control.csv")
        control.write_text("=1+1\n")
        *by_comma, unguarded = open_all(program, [*files, control], ",")
        if not formulas(unguarded):
            sys.exit("This LibreOffice runs no formula from a CSV file, so nothing can be shown.")
        by_semicolon = open_all(program, files, ";")
        faults = 0
        for path, sheet, other in zip(files, by_comma, by_semicolon, strict=True):
            count, wrong = differences(path, sheet)
            run = formulas(sheet) + formulas(other)
            print(f"{path.stem:8} {count:6,} cells, {wrong} differ, {run} formulas")
            faults += wrong + run
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
