"""What is learned from URLs holds for any ids and titles, in each of the usual styles."""

import re

from hypothesis import given
from hypothesis import strategies as st

from salticid.crawlers.forum.paging import step_between
from salticid.crawlers.forum.site import ForumSite
from salticid.crawlers.forum.url_patterns import (
    UrlPattern,
    fields_of,
    generalise,
    identity,
    session_parts,
    without_session,
)

SITE = "http://example.test"
# A thread, what a later page adds to it, and a member.
STYLES = [
    ("/viewtopic.php?t={id}", "&start={page}", "/memberlist.php?u={id}"),
    ("/threads/{slug}.{id}/", "page-{page}", "/members/{slug}.{id}/"),
    ("/showthread.php?{id}-{slug}", "/page{page}", "/member.php?{id}-{slug}"),
    ("/topic/{id}-{slug}/", "page/{page}/", "/profile/{id}-{slug}/"),
    ("/t/{slug}/{id}", "?page={page}", "/u/{slug}"),
    ("/index.php?/topic/{id}-{slug}/", "page/{page}/", "/index.php?/profile/{id}-{slug}/"),
]

styles = st.sampled_from(STYLES)
words = st.sampled_from(["how", "to", "2024", "v2", "page", "café", "c%2B%2B", "a", "1"])
threads = st.fixed_dictionaries(
    {"id": st.integers(2, 10**9), "slug": st.lists(words, min_size=1, max_size=5).map("-".join)}
)
several = st.lists(threads, min_size=3, max_size=8, unique_by=lambda thread: thread["id"])
tails = st.text("/?&;=.-_%+([\\ab01é", max_size=12)


def url(form, thread, page=None):
    return SITE + form.format(**thread, page=page)


@given(st.lists(tails, min_size=1, max_size=8))
def test_an_expression_fits_all_of_a_few_examples(tails):
    examples = [f"/{tail}" for tail in tails]
    expression = generalise(examples)
    assert all(re.fullmatch(expression, example) for example in examples)


@given(styles, several)
def test_a_pattern_fits_the_threads_that_it_has_seen_but_no_later_page_or_member(style, threads):
    form, later, member = style
    pattern = UrlPattern()
    for thread in threads:
        pattern.learn(url(form, thread))
    for thread in threads:
        assert pattern.fits(url(form, thread))
        assert not pattern.fits(url(form + later, thread, 2))
        assert not pattern.fits(url(member, thread))


@given(styles, threads, st.integers(2, 9999))
def test_later_pages_share_one_style_and_by_their_number(style, thread, page):
    form, later, _ = style
    first = fields_of(url(form, thread))
    second, other = (
        step_between(first, fields_of(url(form + later, thread, n))) for n in (2, page)
    )
    assert (other.style, other.numbers) == (second.style, [page])


@given(styles, several)
def test_another_thread_is_no_later_page(style, threads):
    form, later, _ = style
    first, other = url(form, threads[0]), url(form + later, threads[1], 2)
    assert step_between(fields_of(first), fields_of(other)) is None


@given(styles, several, tails)
def test_learning_from_a_duplicate_never_merges_known_threads(style, threads, tail):
    urls = [url(style[0], thread) for thread in threads]
    site = ForumSite(SITE, 1)
    site.learn_from_duplicate("thread", urls[0], f"{SITE}/{tail}", urls)
    assert len({site.key("thread", each) for each in urls}) == len(urls)


@given(styles, several, st.integers(10**9, 16**32))
def test_a_session_is_found_and_taken_out_without_a_trace(style, threads, ticket):
    rows = [url(style[0], thread) for thread in threads]
    plain = [*rows, url(style[2], threads[0]), f"{SITE}/help", f"{SITE}/"]
    links = [f"{u}{'&' if '?' in u else '?'}k=1{ticket + n:x}" for n, u in enumerate(plain)]
    ignored = session_parts(links, links[: len(rows)])
    assert ignored == {"k="}
    assert [without_session(link, ignored) for link in links] == plain
    assert [identity(link, ignored) for link in links] == [identity(each) for each in plain]


def test_a_long_number_is_a_session_id_only_if_its_name_says_so():
    def step(name, before, after):
        first, later = f"{SITE}/view?{name}={before}", f"{SITE}/view?{name}={after}&start=2"
        return step_between(fields_of(first), fields_of(later))

    assert step("t", "10000000", "10000001") is None
    assert step("my_session", "10000000", "10000001") == ("start=#", [2])
    assert step("k", "1000000a", "1000000b") == ("start=#", [2])
