import pytest
from loopback import Reply

from salticid.crawlers.forum.qa.answers import GOOD, Message, best_answer
from salticid.crawlers.forum.qa.questions import QUESTION_THRESHOLD, question_score
from salticid.demo import forum


@pytest.mark.parametrize(
    ("title", "text", "asks"),
    [
        ("Feeders", "Which seed do finches like best?", True),
        ("Feeders", "Squirrels empty mine daily. Any advice would be welcome.", True),
        ("How do I stop squirrels", "My baffle does not work.", True),
        ("Feeders", "Hi all, where is a good shop for seed", True),
        ("鳥", "この鳥の名前を教えてもらえますか。", True),
        ("Kuşlar", "Bu kuşu tanıyan var mı", True),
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
    answer, probability = best_answer(question, replies)
    assert (answer.url, probability >= GOOD) == ("2", True)


def test_chatter_is_no_answer():
    question = Message("q", "ann", "How do I keep squirrels off my bird feeder?")
    replies = [Message("1", "bo", "Ha ha! :)"), Message("2", "ann", "Does nobody know?")]
    assert best_answer(question, replies)[1] < GOOD


@pytest.mark.parametrize("command", ["forum", "crawl"])
def test_questions_are_exported_whichever_command_met_them(web, collection, command):
    web.fallback = lambda request: forum.page(request.path) or Reply(status=404)
    getattr(collection, command)(web.url(forum.ENTRY), delay=0)
    pairs = list(collection.records("qa"))
    assert len(pairs) >= 2
    assert all(pair["answer_url"] != pair["question_url"] for pair in pairs)
    assert all(0 < pair["score"] <= 1 for pair in pairs if pair["answer"])
