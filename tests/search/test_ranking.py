"""What comes first, for whom, and how hits are folded and grouped."""

import pytest
from loopback import Reply, html, prose
from search.corpus import names

from salticid.api.user_search import UserSearch
from salticid.core.errors import UsageError
from salticid.demo import forum


@pytest.mark.parametrize("is_indexed", [False, True])
@pytest.mark.parametrize(
    ("query", "profession", "wanted"),
    [
        ("class", "software engineer", {"java", "python"}),
        ("class", "teacher", {"classroom", "timetable"}),
        ("class", "I write computer programs", {"java", "python"}),
        ("bill", "bird watcher", {"heron", "finch"}),
        ("bill", "politician", {"senate"}),
        ("denmark", "bird watcher", {"denmark"}),
    ],
)
def test_a_profession_picks_the_sense_but_spoils_no_name(
    senses, is_indexed, query, profession, wanted
):
    if is_indexed:
        senses.collection.index()
    assert set(senses.find(query, profession=profession)[: len(wanted)]) == wanted


def test_a_rare_profession_is_learned_from_the_pages_that_name_it(senses, user):
    unknown = user.search("bill", profession="ornithologist")
    assert "plainer words" in unknown.notes[0]
    senses.put({"rings": "Ornithologists ring birds at the nest, and note eggs and feathers."})
    known = user.search("bill", profession="ornithologist")
    assert set(names(known.hits)[:2]) == {"heron", "finch"}
    assert known.notes == ()


def test_the_saved_profession_applies_until_it_is_switched_off(senses, user):
    plain = user.search("bill")
    user.set_profession("bird watcher")
    personal = user.search("bill")
    assert names(plain.hits)[0] == "senate" != names(personal.hits)[0]
    assert personal.profession == "bird watcher"
    assert any("profession" in reason for reason in personal.hits[0].reasons)
    assert user.search("bill", personal=False).hits == plain.hits


@pytest.mark.parametrize(
    ("opened", "wanted"),
    [("compiler", {"java", "python"}), ("homework", {"classroom", "timetable"})],
)
def test_what_was_opened_guides_later_queries_until_it_is_forgotten(senses, user, opened, wanted):
    before = user.search("class").hits
    for hit in user.search(opened, limit=2).hits:
        user.add_click(opened, hit.kind, hit.id)
    assert names(user.search("class").hits)[0] in wanted
    assert UserSearch(senses.collection, 7).search("class").hits == before
    user.forget(opened)
    assert user.search("class").hits == before


def test_a_title_outweighs_a_mention(corpus):
    corpus.put({"notes": f"A gannet. {prose(1)}", "gannet": f"A gannet. {prose(2)}"})
    assert corpus.find("gannet") == ["gannet", "notes"]


def test_meaning_finds_a_page_without_the_words(senses):
    senses.collection.index()
    assert senses.find("legislation")[0] == "senate"


def test_anchors_and_authority_count_after_index(corpus):
    links = [("/b", "zeppelins")]
    fans = {f"fan{n}": html(f"Fan {n}", f"Fan number {n} likes these.", links) for n in range(5)}
    twins = {name: html("Twin", "A short note on kelp.") for name in "ab"}
    corpus.put(twins | fans)
    assert corpus.find("kelp") == ["a", "b"]
    assert "b" not in corpus.find("zeppelin")
    corpus.collection.index()
    assert corpus.find("kelp") == ["b", "a"]
    assert "b" in corpus.find("zeppelin")
    assert "b" not in corpus.find("zeppelin -kelp")


def test_near_duplicates_are_folded(corpus, user):
    text = f"Kelp. {prose(1, 400)}"
    corpus.put({"one": html("T", text), "copy": html("T", text), "other": f"Kelp. {prose(2)}"})
    results = user.search("kelp")
    assert results.total == len(results.hits) == 2
    assert [len(hit.duplicates) for hit in results.hits if hit.title == "T"] == [1]


def test_groups_have_shares_and_filter(senses, user):
    senses.put({"http://other.test/term": "The class sat an exam at school after the last lesson."})
    results = user.search('"class"')
    assert [(group.label, group.share) for group in results.sources] == [
        ("corpus.test", 0.8),
        ("other.test", 0.2),
    ]
    assert names(user.search('"class"', source="other.test").hits) == ["term"]
    subjects = [
        set(names(user.search('"class"', subject=group.label).hits)) for group in results.subjects
    ]
    assert subjects == [{"classroom", "timetable", "term"}, {"java", "python"}]
    assert [group.label for group in results.subjects] == ["Education", "Programming"]
    assert all(query.startswith('"class" ') for query in results.related)


def test_pages_of_results_join_up(corpus, user):
    corpus.put({f"p{n}": f"Kelp. {prose(n)}" for n in range(130)})
    whole = user.search("kelp", limit=1000)
    assert whole.total == len(whole.hits) == user.search("kelp").total == 130
    assert user.search("kelp", offset=120, limit=20).hits == whole.hits[120:]
    assert [hit.score for hit in whole.hits] == sorted((h.score for h in whole.hits), reverse=True)
    with pytest.raises(UsageError, match="limit"):
        user.search("kelp", limit=0)


def test_posts_are_hits_and_their_threads_do_not_double_them(web, collection):
    web.fallback = lambda request: forum.page(request.path) or Reply("", 404)
    collection.forum(web.url(forum.ENTRY), delay=0)
    post = next(post for post in collection.records("posts") if post["position"] == 2)
    phrase = '"' + " ".join(post["text"].split()[:6]) + '"'
    (hit,) = collection.search(phrase)
    assert (hit.kind, hit.url, hit.author) == ("post", post["url"], post["author"])
    by_author = collection.search(f'author:"{post["author"]}" kind:post', limit=100)
    assert {hit.author for hit in by_author} == {post["author"]}
    assert [hit.kind for hit in collection.search(f"{phrase} kind:thread")] == ["page"]
