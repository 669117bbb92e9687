"""The labelled pages that the forum networks learn from."""

import json
import lzma
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from html import unescape
from pathlib import Path
from typing import Any
from urllib.parse import urljoin
from zlib import crc32

RECORDED = ("phpbb", "mybb", "smf", "fluxbb", "bbpress", "nodebb")
FOLDS = len(RECORDED)
FORUM_PAGES = {"board-index": "entry", "thread-list": "index", "thread": "thread", "other": "other"}
NOT_FORUMS = ("news", "product", "service", "documentation", "article", "listing", "collection")
OTHER_VIEW = re.compile(r"print|sort|mode|pid=|[?&]p=\d+$|msg|prev_next")
PAGES_PER_SHAPE = {"entry": 1, "index": 14, "thread": 24, "other": 2}


@dataclass
class Example:
    """A page with what is known of it; None is unknown."""

    source: str
    domain: str
    url: str
    html: str
    kind: str | None = None
    posts: list[str] | None = None
    pages: list[str] | None = None
    main_text: str | None = None


def fold_of(domain: str) -> int:
    """Each recorded engine has a fold to itself among the engines."""
    engine = domain.removesuffix(".test")
    return RECORDED.index(engine) if engine in RECORDED else crc32(domain.encode()) % FOLDS


def records(folder: Path, pattern: str) -> Iterator[dict[str, Any]]:
    for path in sorted(folder.glob(f"{pattern}.jsonl.xz")):
        with lzma.open(path, "rt", encoding="utf8") as lines:
            yield from map(json.loads, lines)


def real_pages(shared: Path) -> Iterator[Example]:
    def example(source: str, record: dict[str, Any], **labels: Any) -> Example:
        return Example(source, record["domain"], record["url"], record["html"], **labels)

    for record in records(shared, "data/posts/*"):
        texts = [post["text"] or "" for post in record["posts"]]
        texts = [
            unescape(re.sub(r"<[^>]*>", " ", text)) if text[:1] == "<" else text for text in texts
        ]
        yield example("posts", record, kind="thread", posts=texts)
    for record in records(shared, "data/pagination/*"):
        kind = FORUM_PAGES.get(record["forum_page"], "other")
        yield example(
            "pagination", record, kind=kind, pages=[each["url"] for each in record["links"]]
        )
    for record in records(shared, "data/pages/forum"):
        yield example("forum", record, kind="thread", main_text=record["text"])
    for name in NOT_FORUMS:
        for record in records(shared, f"data/pages/{name}"):
            yield example("web", record, kind="other")


def recorded_pages(shared: Path, engine: str) -> Iterator[Example]:
    """A sample of each sort of page of a recorded forum."""
    truth = json.loads((shared / "webs" / engine / "truth.json").read_text())
    posts = {post["id"]: post for thread in truth["threads"] for post in thread["posts"]}
    thread_of = {post["id"]: each["id"] for each in truth["threads"] for post in each["posts"]}
    pages = [
        page
        for page in records(shared, f"webs/{engine}/pages")
        if page["status"] == 200 and "html" in page["headers"].get("content-type", "")
    ]
    family = {page["url"]: _title_stem(page["body"]) for page in pages}
    useful = {family[url] for url in family if truth["pages"][url]["type"] != "other"}
    shapes = defaultdict(list)
    for page in pages:
        label = truth["pages"][page["url"]]
        threads = {thread_of[number] for number in label["posts"]}
        # A second URL of a thread or board is waste to a crawler, but has that layout all the same.
        if label["type"] == "other" and (family[page["url"]] in useful or len(threads) == 1):
            continue
        shape = re.sub(r"[\w-]*\d[\w-]*|(?<=/user/)\w+|(?<=/users/)\w+", "", page["url"])[:60]
        size = min(len(label["posts"]) // 2, 1)
        shapes[label["type"], shape if label["type"] == "other" else size].append(page)
    for (kind, _), alike in shapes.items():
        for page in alike[:: -(-len(alike) // PAGES_PER_SHAPE[kind])]:
            url = page["url"]
            example = Example("recorded", f"{engine}.test", url, page["body"], kind)
            if kind == "thread":
                example.posts = [_words(posts[number]) for number in truth["pages"][url]["posts"]]
            if kind != "other":
                example.pages = _other_pages(page, family, truth)
            yield example


def _words(post: dict[str, Any]) -> str:
    return " ".join([post["quote"]["text"] if post["quote"] else "", *post["paragraphs"]])


def _title_stem(html: str) -> str:
    title = re.search(r"<title>(.*?)</title>", html, re.DOTALL)
    return re.sub(r"page \d+( of \d+)?|\W", "", unescape(title[1]).lower()) if title else ""


def _other_pages(page: dict[str, Any], family: dict[str, str], truth: dict[str, Any]) -> list[str]:
    """The links to pages of the same title, less other views of the same posts."""
    own = page["url"]
    hrefs = re.findall(r'href="([^"#]+)"', page["body"])
    urls = {urljoin(own, unescape(href)) for href in hrefs}
    return [
        url
        for url in urls
        if family.get(url) == family[own]
        if truth["pages"][url]["type"] != "other" or not OTHER_VIEW.search(url)
    ]
