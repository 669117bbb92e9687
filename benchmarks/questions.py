"""Questions and answers on real threads: python questions.py DATA

Question F1 is against question_labels.json. The ranker sees only the posts' order, authors and
words. Some sites put the accepted answer first, so the replies are also tried in the order in which
they were written. The last line printed is JSON.
"""

import json
import lzma
import re
import sys
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

import salticid
from salticid.crawlers.forum.qa.answers import GOOD, best_answer
from salticid.crawlers.forum.qa.pairs import Discussion, discussion_on
from salticid.crawlers.forum.qa.questions import QUESTION_THRESHOLD, question_score

LABELS = json.loads(Path(__file__).with_name("question_labels.json").read_text())["asks"]


def real_threads(data: Path) -> Iterator[tuple[salticid.Page, Discussion]]:
    for name in ("pages/forum", "posts/posts"):
        with lzma.open(data / f"{name}.jsonl.xz", "rt", encoding="utf-8") as lines:
            for record in map(json.loads, lines):
                page = salticid.analyze(record["html"], record["url"])
                if thread := discussion_on(page):
                    yield page, thread


def by_date(page: salticid.Page, thread: Discussion) -> Discussion:
    question, *replies = thread.messages
    dated = sorted(zip(page.posts[1:], replies, strict=True), key=lambda each: each[0].date or "")
    return thread._replace(messages=[question, *(reply for _, reply in dated)])


def f1(pairs: list[tuple[bool, bool]]) -> float:
    right = sum(said and true for said, true in pairs)
    return round(2 * right / sum(said + true for said, true in pairs), 3)


def choices(thread: Discussion) -> dict[str, bool]:
    """Whether each way of choosing finds the accepted reply."""
    replies = thread.messages[1:]
    best, probability = best_answer(thread.question, replies)
    return {
        "ranked": best.accepted,
        "abstained": probability < GOOD,
        "first_reply": replies[0].accepted,
        "longest_reply": max(replies, key=lambda reply: len(reply.text)).accepted,
    }


def main() -> None:
    verdicts: dict[str, list[tuple[bool, bool]]] = {"ours": [], "question_mark": [], "always": []}
    right: dict[str, Counter[str]] = {"as_shown": Counter(), "by_date": Counter()}
    for page, thread in real_threads(Path(sys.argv[1])):
        text, replies = thread.messages[0].text, thread.messages[1:]
        if (asks := LABELS.get(sha256(page.url.encode()).hexdigest()[:12])) is not None:
            verdicts["ours"].append(
                (question_score(thread.title, text) >= QUESTION_THRESHOLD, asks)
            )
            verdicts["question_mark"].append((bool(re.search(r"\?", thread.title + text)), asks))
            verdicts["always"].append((True, asks))
        # With one reply there is nothing to choose.
        if len(replies) > 1 and any(reply.accepted for reply in replies):
            right["as_shown"].update(threads=1, **choices(thread))
            right["by_date"].update(threads=1, **choices(by_date(page, thread)))
    questions = {name: f1(pairs) for name, pairs in verdicts.items()}
    print(json.dumps({"labelled": len(verdicts["ours"]), "f1": questions, "answers": right}))


if __name__ == "__main__":
    main()
