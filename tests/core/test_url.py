import pytest

from salticid.core.errors import UsageError
from salticid.core.url import host_name, site_of, typed_url, url_key, web_url


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("example.org", "https://example.org/"),
        ("  Example.ORG/a b#top ", "https://example.org/a%20b"),
        ("//example.org/x", "https://example.org/x"),
        ("localhost:8000/x", "http://localhost:8000/x"),
        ("127.0.0.1:9/", "http://127.0.0.1:9/"),
        ("wiki.test/wiki/Talk:Birds", "http://wiki.test/wiki/Talk:Birds"),
        ("http:/example.org", "http://example.org/"),
        ("bücher.de", "https://xn--bcher-kva.de/"),
    ],
)
def test_a_typed_url_is_completed(typed, url):
    assert typed_url(typed) == url


@pytest.mark.parametrize(
    "typed",
    ["", "http://", "htp://a.org", "http//a.org", "ftp://a.org", "two words", "./seeds.txt", "/x"],
)
def test_what_is_no_web_address_is_refused(typed):
    with pytest.raises(UsageError, match="not a web address"):
        typed_url(typed)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("http://a.org/p?b=2&a=1", "https://a.org/p?a=1&b=2"),
        ("http://a.org/p?sid=0123456789abcdef0123456789abcdef", "http://a.org/p"),
        ("http://a.org/p;jsessionid=AB12?x=1", "http://a.org/p?x=1&utm_source=mail"),
        ("http://a.org/p?PHPSESSID=a1;topic=4.0", "http://a.org/p?topic=4.0"),
        ("http://a.org/%7Eann/Oasis_%28band%29", "http://a.org/~ann/Oasis_(band)"),
        ("http://a.org/%c3%a9", "http://a.org/%C3%A9"),
    ],
)
def test_spellings_of_one_page_share_a_key(one, other):
    assert url_key(one) == url_key(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("http://a.org/story?sid=12", "http://a.org/story?sid=13"),
        ("http://a.org/?s=birds", "http://a.org/?s=bees"),
        ("http://a.org/p", "http://a.org/p/"),
        ("http://a.org/a%2Fb", "http://a.org/a/b"),
        ("http://a.org/?threads/name.12/page-2", "http://a.org/?threads/name.12/page-3"),
        ("http://a.org/t?12-Title", "http://a.org/t?13-Title"),
        ("http://a.org/?x=1&x=2", "http://a.org/?x=2&x=1"),
    ],
)
def test_different_pages_keep_different_keys(one, other):
    assert url_key(one) != url_key(other)


def test_credentials_in_a_link_are_dropped():
    assert web_url("http://a.org/", "http://ann:secret@b.org/x@y") == "http://b.org/x@y"


def test_a_site_is_the_registered_domain():
    assert site_of(host_name("http://www.shop.example.co.uk:81/")) == "example.co.uk"
    assert site_of(host_name("http://[::1]:81/")) == "[::1]"
