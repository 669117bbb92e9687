"""How well search ranks, and whether a profession spoils queries that are not its own.

    python benchmarks/search_quality.py cranfield DATA/search/cranfield FOLDER
    python benchmarks/search_quality.py wiki WEBS/wiki FOLDER
    python benchmarks/search_quality.py passages /usr/share/doc/python3.11/html FOLDER

FOLDER is a collection, which is filled and indexed on the first run and reused afterwards.
"""

import argparse
import html
import json
import lzma
import math
import random
import re
import tempfile
from pathlib import Path
from statistics import fmean

import salticid
from salticid.api.user_search import UserSearch
from salticid.core.url import canonical

KNOWN_ITEMS = 200
QUESTIONS = Path(__file__).with_name("passage_questions.json")


def records(path):
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def ndcg(ranked, wanted):
    gains = [1 / math.log2(rank + 2) for rank in range(10)]
    gained = sum(gain for gain, hit in zip(gains, ranked, strict=False) if hit in wanted)
    return gained / sum(gains[: len(wanted)])


def urls(collection, query, profession=None):
    results = UserSearch(collection).search(query, profession=profession, remember=False)
    return [hit.url for hit in results.hits]


def cranfield(stem, collection):
    if not collection.path.exists():
        with tempfile.TemporaryDirectory() as folder:
            for document in records(f"{stem}-docs.jsonl.xz"):
                title, text = html.escape(document["title"]), html.escape(document["text"])
                page = f"<!doctype html><meta charset=utf-8><title>{title}</title><p>{text}</p>"
                Path(folder, f"{document['id']}.html").write_text(page, encoding="utf-8")
            collection.add(folder)
    yield from before_and_after_index(collection, lambda: cranfield_figures(stem, collection))


def cranfield_figures(stem, collection):
    for profession in (None, "chef"):
        scores = []
        for query in records(f"{stem}-queries.jsonl.xz"):
            ranked = [Path(url).stem for url in urls(collection, query["text"], profession)]
            scores.append(ndcg(ranked, set(query["relevant"])))
        yield f"nDCG@10, profession {profession}", fmean(scores)


def wiki(web, collection):
    if not collection.path.exists():
        raise SystemExit(f"crawl all of {web} into {collection.path} first")
    yield from before_and_after_index(collection, lambda: wiki_figures(web, collection))


def wiki_figures(web, collection):
    professions = json.loads((web / "professions.json").read_text())
    means = []
    for profession, queries in professions.items():
        scores = [
            ndcg(map(canonical, urls(collection, query, profession)), set(map(canonical, relevant)))
            for query, relevant in queries.items()
        ]
        means.append(fmean(scores))
        yield f"nDCG@10, {profession}", means[-1]
    yield "nDCG@10, all professions", fmean(means)

    yield from other_professions(collection)

    # A title as the query, asked by someone whose profession mostly has nothing to do with it.
    chance = random.Random(1)
    pages = chance.sample([(p["title"], p["url"]) for p in collection.records()], KNOWN_ITEMS)
    for name, choices in (("no profession", [None]), ("a random one", list(professions))):
        found = [
            urls(collection, title, chance.choice(choices))[:1] == [url] for title, url in pages
        ]
        yield f"a title finds its page first, {name}", fmean(found)


def other_professions(collection):
    """Twelve more fields, each named in two ways. Their pages are model-labelled by title."""
    labels = json.loads(Path(__file__).with_name("profession_labels.json").read_text())
    pages = {page["title"]: page for page in collection.records()}
    means = {"by name": [], "in other words": []}
    for profession, field in labels.items():
        own = [pages[title] for title in field["titles"].split("|") if title in pages]
        holders = {
            word: {page["url"] for page in own if re.search(rf"\b{word}\b", page["text"], re.I)}
            for word in field["words"].split()
        }
        for way, name in zip(means, (profession, field["also"]), strict=True):
            scores = [ndcg(urls(collection, w, name), r) for w, r in holders.items() if len(r) > 2]
            means[way].append(fmean(scores))
    yield from ((f"nDCG@10, other professions {way}", fmean(each)) for way, each in means.items())


def passages(manual, collection):
    """Model-written questions, each with the pages and the words of a right answer."""
    collection.add(sorted(set(manual.rglob("*.html")) - set(manual.glob("genindex*"))))
    collection.index()
    found = [
        [
            re.search(answer, hit.passage) and hit.url.removesuffix(".html").endswith(tuple(pages))
            for hit in collection.search(question, limit=3)
        ]
        for question, named, answer in json.loads(QUESTIONS.read_text())
        if (pages := named.split())
    ]
    yield "the first passage answers", fmean(any(each[:1]) for each in found)
    yield "one of three does", fmean(map(any, found))


def before_and_after_index(collection, figures):
    if not (collection.path / "index" / "extras-1.db").exists():
        yield from ((f"before index: {name}", value) for name, value in figures())
    collection.index()
    yield from figures()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("job", choices=("cranfield", "wiki", "passages"))
    parser.add_argument("source", type=Path)
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    job = {"cranfield": cranfield, "wiki": wiki, "passages": passages}[args.job]
    for name, value in job(args.source, salticid.Collection(args.folder)):
        print(f"{value:.3f}  {name}", flush=True)


if __name__ == "__main__":
    main()
