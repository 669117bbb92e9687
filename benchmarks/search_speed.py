"""The time of a warm query on 100,000 pages.

    python benchmarks/search_speed.py WIKI_COLLECTION FOLDER

The pages are a simulation: each is a title and a random stretch of an article of the crawled wiki.
FOLDER is filled on the first run. Most of its vectors come from the word table, to save an hour;
they cost a query the same, and the query is embedded by the sentence model if that can be had.
"""

import argparse
import os
import random
import time
from pathlib import Path
from statistics import quantiles

import salticid
from salticid.api.user_search import UserSearch
from salticid.core.crawl import Rating
from salticid.core.fetch import Response
from salticid.core.page import Link, PageContent
from salticid.core.url import url_key
from salticid.crawlers import registry
from salticid.store.folder import writing
from salticid.store.pages import Placement

TEXT_LENGTH = 4000
LINKS = 5
QUERIES = 400
FIRST_PAGES = 50
PROFESSIONS = (None, None, "chemist", "musician")


def address(number):
    return f"http://site{number % 500}.test/{number}"


def fill(folder, articles, numbers, chance):
    with writing(folder, create_with=registry.TABLES) as store:
        for number in numbers:
            title, text = chance.choice(articles)
            start = chance.randrange(max(1, len(text) - TEXT_LENGTH))
            links = [Link(address(chance.randrange(numbers.stop)), title) for _ in range(LINKS)]
            url = address(number)
            reading = PageContent(
                url, title, text[start : start + TEXT_LENGTH], links, language="en"
            )
            response = Response(url, 200, "OK", "HTTP/1.1", [], b"", "2020-01-01T00:00:00Z")
            change = store.archive.add(response, b"", url_key(url), 0)
            store.pages.put(reading, Placement(url_key(url), change), Rating())


def build(collection, articles, pages, chance):
    fill(collection.path, articles, range(FIRST_PAGES), chance)
    collection.index()
    fill(collection.path, articles, range(FIRST_PAGES, pages), chance)
    chosen = os.environ.get("SALTICID_MODEL", "")
    os.environ["SALTICID_MODEL"] = "builtin"
    collection.index()
    os.environ["SALTICID_MODEL"] = chosen


def make_query(articles, chance):
    """A title, one to six running words, or a phrase."""
    title, text = chance.choice(articles)
    words = [word for word in text.split() if word.isalpha()] or [title]
    start = chance.randrange(len(words))
    running = " ".join(words[start : start + chance.randint(1, 6)])
    return chance.choice([title, running, running, f'"{" ".join(words[start : start + 2])}"'])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("wiki", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pages", type=int, default=100_000)
    args = parser.parse_args()
    articles = [(page["title"], page["text"]) for page in salticid.Collection(args.wiki).records()]
    collection = salticid.Collection(args.folder)
    if not args.folder.exists():
        build(collection, articles, args.pages, random.Random(1))
    user, chance = UserSearch(collection), random.Random(2)
    user.forget()
    for profession in PROFESSIONS:
        user.search("warm up", profession=profession)
    queries = {make_query(articles, chance): chance.choice(PROFESSIONS) for _ in range(QUERIES)}
    for name, search in (("hits", collection.search), ("with groups", collection.results)):
        seconds = []
        for query, profession in queries.items():
            started = time.perf_counter()
            search(query, profession)
            seconds.append(time.perf_counter() - started)
        cuts = quantiles(seconds, n=20)
        print(f"{name}: median {1000 * cuts[9]:.1f} ms, 95th percentile {1000 * cuts[18]:.1f} ms")


if __name__ == "__main__":
    main()
