"""Properties of URL keys: spelling never changes one, and meaning always does."""

from typing import NamedTuple
from urllib.parse import quote

from hypothesis import assume, given
from hypothesis import strategies as st

from salticid.core.url import canonical, url_key, web_url

# No idle parameter can be spelled with these letters.
WORDS = st.text("abxyAB019-_~/?&=#%+;é鳥 ", min_size=1, max_size=5)
TOKENS = st.text("0123456789abcdef", min_size=30, max_size=30).map(lambda text: f"a1{text}")


class Page(NamedTuple):
    host: str
    steps: list
    query: dict


PAGES = st.builds(
    Page,
    st.sampled_from(["a.org", "www.a.org", "a.org:81", "xn--bcher-kva.de"]),
    st.lists(WORDS, max_size=3),
    st.dictionaries(WORDS, WORDS, max_size=3),
)


def escaped(word):
    return quote(word, safe="")


def plainly(page):
    query = "&".join(f"{escaped(name)}={escaped(value)}" for name, value in page.query.items())
    return f"http://{page.host}/{'/'.join(map(escaped, page.steps))}?{query}"


@st.composite
def respelled(draw, page):
    def letter(character):
        in_full = "".join(f"%{byte:02x}" for byte in character.encode())
        spellings = [in_full, in_full.upper(), character]
        return draw(st.sampled_from(spellings[:2] if character in "/?&=#%+; " else spellings))

    def word(text):
        return "".join(map(letter, text))

    detours = st.sampled_from(["", "./", "x/../", "%2e/"])
    path = "/".join(draw(detours) + word(step) for step in page.steps)
    pairs = [f"{word(name)}={word(value)}" for name, value in page.query.items()]
    idle = st.sampled_from(["sid=", "PHPSESSID=", "utm_source=", "fbclid="])
    pairs += [name + draw(TOKENS) for name in draw(st.lists(idle, max_size=2))]
    scheme = draw(st.sampled_from(["http://", "https://", "HTTP://", "//", "http://ann:word@"]))
    host = draw(st.sampled_from([page.host, page.host.upper()]))
    fragment = draw(st.sampled_from(["", "#", "#top?a=1"]))
    return f"{scheme}{host}/{path}?{'&'.join(draw(st.permutations(pairs)))}{fragment}"


def key(reference):
    return url_key(web_url("http://elsewhere.org/", reference))


@given(PAGES, st.data())
def test_every_spelling_of_a_page_has_its_key(page, data):
    assert key(data.draw(respelled(page))) == key(plainly(page))


@given(PAGES, WORDS, st.data())
def test_any_change_of_meaning_changes_the_key(page, word, data):
    renamed = {name + word: value for name, value in page.query.items()}
    others = [
        page._replace(steps=[*page.steps, word]),
        page._replace(steps=["/".join(page.steps)] if page.steps else []),
        page._replace(steps=[step.swapcase() for step in page.steps]),
        page._replace(query=page.query | {word: word}),
        page._replace(query={name: value + word for name, value in page.query.items()}),
        page._replace(query=renamed),
        page._replace(host=f"b.{page.host}"),
    ]
    other = data.draw(st.sampled_from(others))
    assume(other != page)
    assert key(plainly(other)) != key(plainly(page))


@given(PAGES, WORDS, WORDS)
def test_posted_fields_are_part_of_the_key(page, one, other):
    url = plainly(page)
    assert len({url_key(url), url_key(url, one), url_key(url, other)}) == 1 + len({one, other})


@given(st.text(alphabet="ab/?&=;%2Ff5.#é :@\\[]", max_size=30))
def test_any_reference_gives_a_stable_url_or_none(reference):
    url = web_url("http://a.org/x/y", reference)
    if url is not None:
        assert web_url(url, url) == url
        assert "#" not in canonical(url)
        assert 0 <= url_key(url) < 2**63
