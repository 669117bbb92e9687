"""Each thread that opens with a question, with its best answer."""

from collections.abc import Iterator

from salticid.crawlers.forum.qa.answers import MOST_REPLIES, rank_answers
from salticid.crawlers.forum.qa.export import QaRecord
from salticid.crawlers.forum.qa.questions import ASKS, question_score
from salticid.crawlers.forum.qa.threads import standing, threads
from salticid.ml.words import WordTable
from salticid.store.folder import Store
from salticid.store.pages import PageFilter


def pairs(store: Store, wanted: PageFilter) -> Iterator[QaRecord]:
    table, replies_by_author = WordTable(), standing(store)
    for title, (question, *replies) in (each for each in threads(store, wanted) if each.messages):
        replies = [reply for reply in replies if reply.text]
        answer = next((reply for reply in replies if reply.accepted), None)
        score = 1.0 if answer else None
        if answer is None and question_score(title, question.text) < ASKS:
            continue
        if answer is None and replies:
            asked = question._replace(text=f"{title}\n{question.text}")
            scores = rank_answers(asked, replies[:MOST_REPLIES], replies_by_author, table)
            answer, score = replies[scores.argmax()], round(float(scores.max()), 4)
        yield {
            "title": title,
            "question": question.text or title,
            "question_url": question.url,
            "answer": answer.text if answer else None,
            "answer_url": answer.url if answer else None,
            "score": score,
            "accepted": bool(answer and answer.accepted),
        }
