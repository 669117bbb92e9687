"""The ranking of search results stays above its floors."""

import html
import json
from math import log2
from pathlib import PurePosixPath
from statistics import fmean

from quality.scoring import assert_floors, sample


def add_and_index(collection, folder, pages):
    """Imports each page as a file that is named by its place in `pages`."""
    folder.mkdir()
    for number, page in enumerate(pages):
        (folder / f"{number}.html").write_text(page, "utf-8")
    collection.add([folder])
    collection.index()


def ndcg(hits, names, relevant):
    """nDCG@10. `names` has the name that the labels use for each imported page."""
    gains = [names[int(PurePosixPath(hit.url).stem)] in relevant for hit in hits]
    ideal = [True] * min(10, len(relevant))
    return discounted(gains) / discounted(ideal)


def discounted(gains):
    return sum(gain / log2(place + 1) for place, gain in enumerate(gains, 1))


def test_ranking(shared, collection, tmp_path):
    documents = sample(shared / "data/search/cranfield-docs.jsonl.xz")
    pages = [
        f"<title>{html.escape(each['title'])}</title><p>{html.escape(each['text'])}"
        for each in documents
    ]
    add_and_index(collection, tmp_path / "abstracts", pages)
    ids = [document["id"] for document in documents]
    scores = [
        ndcg(collection.search(query["text"]), ids, query["relevant"])
        for query in sample(shared / "data/search/cranfield-queries.jsonl.xz", step=3)
    ]
    assert_floors(cranfield_ndcg=(fmean(scores), 0.395))


def test_a_profession_picks_the_sense_of_a_word(shared, collection, tmp_path):
    articles = sample(shared / "webs/wiki/pages.jsonl.xz", step=2, stop=900)
    add_and_index(collection, tmp_path / "articles", [article["body"] for article in articles])
    urls = [article["url"] for article in articles]
    professions = json.loads((shared / "webs/wiki/professions.json").read_text("utf-8"))
    scores = [
        ndcg(collection.search(word, profession), urls, relevant)
        for profession, queries in professions.items()
        for word, all_relevant in queries.items()
        if (relevant := set(all_relevant).intersection(urls))
    ]
    assert_floors(professions_ndcg=(fmean(scores), 0.8))
