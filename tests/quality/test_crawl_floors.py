"""Whole crawls of recorded webs stay above their floors.

Responses arrive in another order in each run, so these floors lie under the lowest of several runs.
"""

import json
import subprocess
import sys
from statistics import fmean
from urllib.parse import unquote, urldefrag

import pytest
from quality.scoring import assert_floors, f1, words

import salticid


@pytest.fixture
def replay(shared):
    """Serves a recorded web through a proxy on loopback. Gives the crawl options and the truth."""
    servers = []

    def start(name):
        folder = shared / "webs" / name
        command = [sys.executable, "-B", shared / "tools/replay.py", folder]
        servers.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        proxy = servers[-1].stdout.readline().strip()
        assert proxy.startswith("http://127.0.0.1:"), f"the replay of {name} did not start"
        truth = json.loads((folder / "truth.json").read_text("utf-8"))
        return {"proxy": proxy, "delay": 0, "render": "never"}, truth

    yield start
    for server in servers:
        server.kill()
        server.communicate()


def tasks(truth, *names):
    return [task for task in truth["tasks"] if task["name"] in names]


def test_a_topical_crawl_finds_and_recognises_its_pages(replay, tmp_path):
    options, truth = replay("wiki")
    harvests, verdicts = [], []
    for task in tasks(truth, "birds", "africa"):
        collection = salticid.Collection(tmp_path / task["name"])
        collection.crawl(task["seeds"], task["topic"], max_pages=task["budget"], **options)
        pages = {unquote(page["url"]): page["relevant"] for page in collection.records()}
        wanted = pages.keys() & map(unquote, task["relevant"])
        harvests.append(len(wanted) / task["budget"])
        verdicts.append(f1([url for url in pages if pages[url]], wanted))
    assert_floors(harvest_rate=(fmean(harvests), 0.6), relevant_f1=(fmean(verdicts), 0.8))


def test_a_forum_crawl_collects_the_posts_and_little_else(replay, collection):
    options, truth = replay("fluxbb")
    progress = collection.forum(truth["entry"], **options)

    def described(title, position, author, date, text):
        return (*words(title), position, author, (date or "")[:10], *words(text).items())

    found = [
        described(
            post["thread_title"], post["position"], post["author"], post["date"], post["text"]
        )
        for post in collection.records("posts")
    ]
    wanted = [
        described(thread["title"], at, post["author"], post["time"], " ".join(post["paragraphs"]))
        for thread in truth["threads"]
        for at, post in enumerate(thread["posts"], 1)
    ]
    assert_floors(
        whole_posts_f1=(f1(found, wanted), 0.99),
        thread_pages_per_request=(truth["thread_pages"] / progress.requests, 0.92),
    )


def test_a_database_crawl_finds_the_search_forms_of_its_topic(replay, tmp_path):
    options, truth = replay("databases")
    found, wanted = set(), set()
    for task in tasks(truth, "hotel", "job"):
        collection = salticid.Collection(tmp_path / task["name"])
        collection.forms(task["seeds"], task["topic"], max_pages=task["budget"], **options)
        forms = collection.records("forms", relevant=True)
        found |= {(task["name"], form["action"]) for form in forms}
        wanted |= {(task["name"], action) for action in task["actions"]}
    assert_floors(
        databases_found=(len(found & wanted) / len(wanted), 0.55),
        databases_precision=(len(found & wanted) / max(1, len(found)), 0.9),
    )


def test_questions_are_recognised_and_given_a_good_answer(replay, collection):
    options, truth = replay("questions")
    collection.forum(truth["entry"], **options)
    answers = {
        urldefrag(pair["question_url"]).url: pair["answer_url"] for pair in collection.records("qa")
    }
    replies = {}  # in the order of their thread
    for post in sorted(collection.records("posts"), key=lambda post: post["position"]):
        if post["position"] > 1:
            replies.setdefault(post["thread_url"], []).append(post["url"])

    def has_good_answer(thread):
        is_good = dict(zip(replies.get(thread["url"], ()), thread["good"], strict=False))
        return is_good.get(answers.get(thread["url"]), False)

    threads = truth["threads"]
    assert_floors(
        questions_recognised=(fmean(thread["url"] in answers for thread in threads), 0.92),
        good_answers=(fmean(has_good_answer(each) for each in threads if any(each["good"])), 0.8),
    )
