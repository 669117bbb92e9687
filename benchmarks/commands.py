"""What one command costs beside another: python commands.py SHARED [FIRST_RELEASE_PYTHON]

Time is CPU time, start-up included. The last line printed is JSON.
"""

import gzip
import json
import lzma
import sys
import tempfile
from pathlib import Path
from statistics import median

from crawl_speed import INDEX_WORDS, WIKI_SEED
from made_webs import serve
from usage import SALTICID, measure

FORUMS = ("fluxbb", "phpbb")
LANGUAGES = ("en", "de", "ru", "zh")
SHOP = "http://shop.test"
ITEMS, ITEMS_A_PAGE = 400, 20
QUERIES = ("eagle", "volcano ash", "french revolution", "piano", "railway bridge", "tea", "comet")


def compare(shared: Path, first_release: str | None = None) -> dict[str, dict]:
    sys.path.append(str(shared / "tools"))
    from replay import Replay

    figures = {}
    for name in FORUMS:
        with Replay([shared / "webs" / name]) as web:
            figures[name] = _forum(shared / "webs" / name, web)
    for language in LANGUAGES:
        with Replay([shared / "webs" / f"manual-{language}"]) as web:
            figures[f"topic in {language}"] = _topic(shared / "webs" / f"manual-{language}", web)
    with serve(_shop(shared)) as web:
        figures["table"] = _beside_crawl(["table", f"{SHOP}/list?page=1"], web)
    with Replay([shared / "webs/wiki"]) as web:
        return figures | _searching(web, first_release)


def _fetch(command: list, web, folder: str, program: list = SALTICID) -> float:
    options = ["--proxy", web.proxy, "--delay", 0, "--render", "never", "-c", folder]
    return measure([*program, *command, *options])["cpu_seconds"]


def _beside_crawl(command: list, web, then=lambda folder: {}) -> dict[str, float]:
    """`crawl` is given the pages that the command fetched, and follows no link."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as scratch:
        web.requests.clear()
        own = _fetch(command, web, folder)
        urls = {each.url for each in web.requests if each.status == 200}
        seeds = Path(scratch, "seeds.txt")
        seeds.write_text("\n".join(url for url in urls if not url.endswith("/robots.txt")))
        plain = _fetch(["crawl", "--seeds", seeds, "--max-depth", 0], web, f"{scratch}/crawl")
        return {
            "pages": len(urls),
            "ms_a_page": round(1000 * own / len(urls), 1),
            "over_crawl": round(own / plain, 2),
            **then(Path(folder)),
        }


def _forum(recording: Path, web) -> dict[str, float]:
    def disk(folder: Path) -> dict[str, float]:
        measure([sys.executable, "-c", INDEX_WORDS, folder])
        stored = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
        raw = sum(len(gzip.decompress(path.read_bytes())) for path in folder.glob("warc/*.gz"))
        return {"raw_megabytes": round(raw / 1e6, 1), "disk_over_raw": round(stored / raw, 2)}

    entry = json.loads((recording / "truth.json").read_text())["entry"]
    return _beside_crawl(["forum", entry], web, disk)


def _topic(recording: Path, web) -> dict[str, float]:
    """A crawl of 400 pages, most of which the sentence model reads."""
    task = json.loads((recording / "truth.json").read_text())["tasks"][-1]
    command = ["crawl", *task["seeds"], "--topic", task["topic"], "--max-pages", 400]
    return _beside_crawl(command, web)


def _shop(shared: Path):
    """One real site's item pages, over and over at other addresses, under generated lists."""
    with lzma.open(shared / "webs/catalogues/pages.jsonl.xz", "rt", encoding="utf-8") as lines:
        pages = [page for page in map(json.loads, lines) if "book-amazon.test/item" in page["url"]]
    site = {f"{SHOP}/item/{n}": pages[n % len(pages)]["body"] for n in range(ITEMS)}
    for number, start in enumerate(range(0, ITEMS, ITEMS_A_PAGE), 1):
        items = range(start, start + ITEMS_A_PAGE)
        rows = "".join(f'<li><a href="/item/{n}">Book number {n}</a></li>' for n in items)
        pager = f'<a rel="next" href="/list?page={number + 1}">Next</a>' * (items.stop < ITEMS)
        site[f"{SHOP}/list?page={number}"] = f"<title>Books</title><ul>{rows}</ul>{pager}"
    return {url: body.encode(errors="replace") for url, body in site.items()}.get


def _searching(web, first_release: str | None) -> dict[str, dict]:
    with tempfile.TemporaryDirectory() as folder:
        _fetch(["crawl", WIKI_SEED], web, folder)
        index = {"seconds": measure([*SALTICID, "index", "-c", folder])["cpu_seconds"]}
        search, status = [], []
        for query in QUERIES:
            search.append(measure([*SALTICID, "search", query, "-c", folder])["seconds"])
            status.append(measure([*SALTICID, "status", "-c", folder])["seconds"])
    if first_release:
        with tempfile.TemporaryDirectory() as folder:
            program = [first_release, "-m", "salticid"]
            _fetch(["crawl", WIKI_SEED], web, folder, program)
            before = measure([*program, "index", "-c", folder])["cpu_seconds"]
            index["over_first_release"] = round(index["seconds"] / before, 2)
    ratio = round(median(search) / median(status), 2)
    return {"index": index, "search": {"seconds": median(search), "over_status": ratio}}


if __name__ == "__main__":
    print(json.dumps(compare(Path(sys.argv[1]), next(iter(sys.argv[2:]), None))))
