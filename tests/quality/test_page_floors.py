"""What `analyze` extracts from real labelled pages stays above its floors."""

import re
from statistics import fmean
from urllib.parse import unquote, urldefrag

from quality.scoring import assert_floors, f1, sample, words

import salticid

_FORM_TOPICS = {
    "airfare": "airline flights",
    "automobile": "cars for sale",
    "book": "books",
    "car-rental": "car rental",
    "hotel": "hotels",
    "job": "job openings",
    "movie": "movies",
    "music": "music albums",
}
# Formasaurus has these types too. We call them all "other".
_MINOR_FORM_TYPES = ("captcha", "display options", "navigation", "poll")


def analyzed(record, topic=None):
    return salticid.analyze(record["html"], record["url"], topic=topic)


def test_main_text(shared):
    files = sorted((shared / "data/pages").glob("*.jsonl.xz"))
    records = [record for file in files for record in sample(file, stop=15)]
    scores = [f1(words(analyzed(record).text), words(record["text"])) for record in records]
    assert_floors(main_text_f1=(fmean(scores), 0.86))


def likeness(post, label):
    """The labels include a post's quotes on some sites, and leave them out on others."""
    with_quotes = " ".join([post.text, *(quote.text for quote in post.quotes)])
    return max(f1(words(text), words(label["text"])) for text in (post.text, with_quotes))


def paired(posts, labels):
    """Each label with the post that has nearly the same words, if there is one."""
    unused = list(posts)
    for label in labels:
        best = max(unused, key=lambda post: likeness(post, label), default=None)
        if best and likeness(best, label) >= 0.8:
            unused.remove(best)
            yield best, label


def is_same_author(post, label):
    return words(post.author) in map(words, label["user_link_texts"])


def is_same_day(post, label):
    """A label is the date as the page shows it, so only its year and its day are compared."""
    if not post.date:
        return False
    year, _, day = map(int, post.date[:10].split("-"))
    return {year, day} <= set(map(int, re.findall(r"\d+", label["date"])))


def test_posts_with_their_authors_and_dates(shared):
    pairs, total = [], 0
    for record in sample(shared / "data/posts/posts.jsonl.xz"):
        posts = analyzed(record).posts
        pairs += paired(posts, record["posts"])
        total += len(posts) + len(record["posts"])
    authors = [is_same_author(post, label) for post, label in pairs if label["user_link_texts"]]
    days = [
        is_same_day(post, label)
        for post, label in pairs
        if re.search(r"\b20\d\d\b", label["date"] or "")
    ]
    assert_floors(
        posts_f1=(2 * len(pairs) / total, 0.96),
        right_author=(fmean(authors or [0]), 0.97),
        right_day=(fmean(days or [0]), 0.92),
    )


def other_pages(record, urls):
    own, *others = (unquote(urldefrag(url).url) for url in [record["url"], *urls])
    return {(own, url) for url in others if url != own and url.startswith("http")}


def test_pagination(shared):
    found, wanted = set(), set()
    for record in sample(shared / "data/pagination/pagination.jsonl.xz"):
        found |= other_pages(record, analyzed(record).pagination)
        wanted |= other_pages(record, [link["url"] for link in record["links"]])
    assert_floors(pagination_f1=(f1(found, wanted), 0.78))


def test_page_kinds(shared):
    def share_called(kinds, records):
        return fmean(analyzed(record).kind in kinds for record in records)

    threads = sample(shared / "data/posts/posts.jsonl.xz", step=2)
    lists = [
        record
        for record in sample(shared / "data/pagination/pagination.jsonl.xz")
        if record["forum_page"] in ("board-index", "thread-list")
    ]
    others = [
        record
        for name in ("documentation", "news", "product")
        for record in sample(shared / f"data/pages/{name}.jsonl.xz", stop=25)
    ]
    assert_floors(
        threads_recognised=(share_called(["thread"], threads), 0.95),
        lists_recognised=(share_called(["entry", "index"], lists), 0.9),
        others_recognised=(share_called(["other"], others), 0.97),
    )


def test_form_types(shared):
    right_types, searchable, searches = [], set(), set()
    for record in sample(shared / "data/forms/forms.jsonl.xz", step=3):
        forms = {form.index: form for form in analyzed(record).forms}
        for label in record["forms"]:
            if not label["type"]:
                continue
            form, name = forms.get(label["index"]), (record["url"], label["index"])
            wanted = "other" if label["type"] in _MINOR_FORM_TYPES else label["type"]
            right_types.append(bool(form) and form.type == wanted)
            if form and form.searchable:
                searchable.add(name)
            if wanted == "search":
                searches.add(name)
    assert_floors(
        right_form_type=(fmean(right_types), 0.96),
        searchable_f1=(f1(searchable, searches), 0.97),
    )


def test_form_topics(shared):
    records = sample(shared / "data/form-domains/tel8.jsonl.xz", step=8)
    found = [
        (number, name)
        for name, topic in _FORM_TOPICS.items()
        for number, record in enumerate(records)
        if analyzed(record, topic).forms[0].relevance >= 0.5
    ]
    wanted = enumerate(record["topic"] for record in records)
    assert_floors(form_topics_f1=(f1(found, wanted), 0.75))
