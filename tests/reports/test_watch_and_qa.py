from collections import Counter
from xml.etree import ElementTree

import pytest
from loopback import Reply, html, prose

from salticid.crawlers.forum.qa import (
    QUESTION_THRESHOLD,
    Message,
    question_score,
    rank_answers,
)
from salticid.demo import forum
from salticid.ml.words import word_table


def publish(web, number, day, sentence):
    head = f'<meta property="article:published_time" content="{day}">'
    text = f"{sentence} It was in the news, and so it is said in the town. {prose(number, 8)}"
    web.routes[f"/{number}"] = html(f"News <{number}>", text, head=head)
    web.routes["/"] = html("Home", "Nothing.", [path for path in web.routes if path != "/"])


def test_watch_tells_volume_tone_rising_terms_and_news(web, collection, cli, tmp_path):
    for number in range(12):
        publish(web, number, f"2024-0{1 + number // 4}-10", "The harbour ferry is wonderful.")
    for number in range(12, 16):
        publish(web, number, "2024-12-10", "A terrible strike halts the harbour ferries.")
    publish(web, 16, "2024-12-11", "The harbour is quiet.")
    collection.crawl(web.url(), delay=0)
    report = collection.watch("harbour ferry")
    assert (report["mentions"], len(report["new"]), report["balance"]) == (16, 16, 0.5)
    assert [row["mentions"] for row in report["timeline"]] == [4, 4, 4, *[0] * 8, 4]
    assert "strike" in {row["term"] for row in report["rising"]}
    assert cli("watch", "harbour", "ferry", "--new").stdout == ""

    publish(web, 17, "2024-12-12", "The harbour ferry is back.")
    collection.crawl(delay=0, refresh=True)
    assert len(collection.watch("harbour ferry", peek=True)["new"]) == 1
    (new,) = collection.watch("harbour ferry", feed=tmp_path / "feed.xml")["new"]
    assert new["url"] == web.url("/17")
    entries = ElementTree.parse(tmp_path / "feed.xml").findall("{*}entry")
    assert (len(entries), entries[0].findtext("{*}title")) == (17, "News <17>")
    assert "Mentions by month" in cli("watch", "harbour ferry").stdout


@pytest.mark.parametrize(
    ("title", "text", "asks"),
    [
        ("Feeders", "Which seed do finches like best?", True),
        ("Feeders", "Squirrels empty mine daily. Any advice would be welcome.", True),
        ("How do I stop squirrels", "My baffle does not work.", True),
        ("鳥", "この鳥は何ですか？", True),
        ("Swifts are back", "Saw six over the church. See https://a.org/?x for a photo.", False),
        ("Forum rules", "Be kind. What is posted here is public.", False),
    ],
)
def test_questions_are_told_from_statements(title, text, asks):
    assert (question_score(title, text) >= QUESTION_THRESHOLD) == asks


def test_the_answer_is_neither_the_first_reply_nor_the_longest():
    question = Message("q", "ann", "How do I keep squirrels off my bird feeder?")
    replies = [
        Message("1", "bo", "Same problem here."),
        Message("2", "cy", "Hang the feeder on a pole with a cone baffle; squirrels can't pass."),
        Message("3", "ann", "Thanks, that worked! " + "The garden is full of finches now. " * 9),
    ]
    assert rank_answers(question, replies, Counter(), word_table()).argmax() == 1


@pytest.mark.parametrize("command", ["forum", "crawl"])
def test_questions_are_exported_whichever_command_met_them(web, collection, command):
    web.fallback = lambda request: forum.page(request.path) or Reply(status=404)
    getattr(collection, command)(web.url(forum.ENTRY), delay=0)
    pairs = list(collection.records("qa"))
    assert len(pairs) >= 2
    assert all(pair["answer_url"] != pair["question_url"] for pair in pairs)
    assert all(0 < pair["score"] <= 1 for pair in pairs if pair["answer"])
