"""Score the forum page readers on recorded forums, or lend them to tools/score_pages.py.

    python benchmarks/forum_pages.py SHARED [ENGINE...] [--every N]
    python SHARED/tools/score_pages.py posts --analyzer benchmarks.forum_pages:analyze

Where FORUM_FOLDS names the folder that `training/train_forum_pages.py --folds` wrote, each page is
read with weights that never saw its domain or engine.
"""

import argparse
import json
import os
import sys
import time
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from salticid.core.url import host_name, site_of
from salticid.crawlers.forum.extraction import bodies
from salticid.crawlers.forum.extraction.template import Template
from salticid.crawlers.forum.extraction.view import ForumView
from salticid.ml.network import load_networks
from salticid.page.document import Document
from salticid.page.pagination import pager

sys.path.append(str(Path(__file__).parents[1] / "training"))
from forum_corpus import RECORDED, fold_of, records

NOW = datetime(2026, 12, 25, tzinfo=UTC)


def hold_out(url: str) -> None:
    if folder := os.environ.get("FORUM_FOLDS"):
        fold = fold_of(site_of(host_name(f"{url}/")))
        for shipped in (bodies.WEIGHTS_FILE, pager.WEIGHTS_FILE):
            load_networks(shipped).update(load_networks(Path(folder) / f"{fold}.npz"))


def analyze(html: str, url: str, topic: str | None = None) -> ForumView:
    hold_out(url)
    return ForumView(Document(html, url), NOW)


def exported(view: ForumView) -> list[dict[str, Any]]:
    """The posts, with the fields that a crawler would add from the page."""
    above = [crumb.text for crumb in view.breadcrumbs if crumb.text != view.title]
    page = {"thread_title": view.title, "board": above[-1] if above else None, "position": None}
    return [msgspec.to_builtins(post) | page for post in view.posts]


def score_engine(shared: Path, engine: str, every: int) -> dict[str, float]:
    from score_forum import FIELDS, accuracy, match, right_fields, true_posts

    truth = json.loads((shared / "webs" / engine / "truth.json").read_text())
    posts = {post["id"]: post for post in true_posts(truth)}
    pages = list(records(shared, f"webs/{engine}/pages"))
    lists = [page for page in pages if truth["pages"][page["url"]]["type"] in ("entry", "index")]
    threads = [page for page in pages if truth["pages"][page["url"]]["type"] == "thread"][::every]
    hold_out(truth["entry"])
    template, counts = Template(), Counter[str]()
    rights, shown, titles = {}, set(), set()
    for page in lists + threads[:20]:
        view = ForumView(Document(page["body"], page["url"]), NOW, template)
        template = view.learn_template()
        counts["kinds"] += view.kind == truth["pages"][page["url"]]["type"]
        titles.update((row.kind, row.title) for row in (view.rows if view.is_list else []))
    seconds = 0.0
    for page in threads:
        start = time.process_time()
        view = ForumView(Document(page["body"], page["url"]), NOW, template)
        found, _ = exported(view), view.pager
        seconds += time.process_time() - start
        wanted = [posts[number] for number in truth["pages"][page["url"]]["posts"]]
        matched = match(found, wanted)
        counts.update(found=len(found), matched=len(matched))
        shown.update(post["id"] for post in wanted)
        rights |= {number: right_fields(each, posts[number]) for number, each in matched.items()}
    listed = {("thread", thread["title"]) for thread in truth["threads"]}
    listed |= {("board", board["name"]) for board in truth["boards"]}
    return {
        "found": len(rights) / len(shown),
        "extra": 1 - counts["matched"] / max(counts["found"], 1),
        **{field: accuracy([*rights.values()], field) for field in FIELDS if field != "position"},
        "kinds": counts["kinds"] / len(lists + threads[:20]),
        "rows_found": len(titles & listed) / len(listed),
        "rows_extra": len(titles - listed) / max(len(titles), 1),
        "ms_per_thread_page": 1000 * seconds / len(threads),
    }


def score_own_pagers(shared: Path) -> dict[str, float]:
    """Pagination, without the labelled links that lead into the threads listed on a board."""
    from score_pages import addresses, retrieval

    counts = Counter[str]()
    for record in records(shared, "data/pagination/*"):
        view = analyze(record["html"], record["url"])
        rows = view.rows if record["forum_page"] == "thread-list" else []
        listed = [link.url for row in rows for link in (row, *row.links)]
        own = addresses([record["url"]])
        labelled = addresses(link["url"] for link in record["links"]) - own
        found, wanted = addresses(view.pagination) - own, labelled - addresses(listed)
        counts.update(right=len(found & wanted), found=len(found), wanted=len(wanted))
        counts.update(left_out=len(labelled - wanted))
    return {"left_out": counts["left_out"], **retrieval(counts)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shared", type=Path, help="the folder that holds tools/ and webs/")
    parser.add_argument("engines", nargs="*", default=RECORDED)
    parser.add_argument("--every", type=int, default=1, help="read each Nth thread page")
    arguments = parser.parse_args()
    sys.path.append(str(arguments.shared / "tools"))
    print("pagination", json.dumps(score_own_pagers(arguments.shared)))
    for engine in arguments.engines:
        figures = score_engine(arguments.shared, engine, arguments.every)
        print(engine, json.dumps({name: round(value, 4) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
