import pytest

from salticid import UsageError
from salticid.web.security import ServerAddress, checked_name

OWN = ServerAddress("127.0.0.1", 8000)
SHARED = ServerAddress("0.0.0.0", 8000, ("search.test",))


@pytest.mark.parametrize(
    ("host", "own", "shared"),
    [
        ("localhost:8000", True, True),
        ("LOCALHOST.:9", True, True),
        ("127.0.0.1:8000", True, True),
        ("[::1]:8000", True, True),
        ("192.0.2.7:8000", False, True),
        ("search.test", False, True),
        ("rebound.test:8000", False, False),
        ("localhost.rebound.test", False, False),
        ("127.0.0.1.rebound.test", False, False),
        ("rebound.test@localhost", False, False),
        ("localhost/rebound.test", False, False),
        ("[", False, False),
        ("", False, False),
    ],
)
def test_only_known_names_are_answered(host, own, shared):
    assert (OWN.accepts_host(host), SHARED.accepts_host(host)) == (own, shared)


def test_any_address_but_loopback_needs_accounts():
    addresses = ["127.0.0.1", "::1", "0.0.0.0", "::", "192.0.2.7"]
    assert [ServerAddress(each, 1).is_shared for each in addresses] == [
        False,
        False,
        True,
        True,
        True,
    ]
    with pytest.raises(UsageError, match=r"^names cannot be"):
        checked_name("https://search.test/")


def test_a_strange_name_or_an_unannounced_proxy_is_refused(client):
    for headers in ({"Host": "rebound.test"}, {"X-Forwarded-For": "192.0.2.7"}):
        refused = client.get("/api/history", headers=headers)
        assert refused.status_code == 400
        assert "--name" in refused.text


def test_other_sites_can_change_nothing(server, client):
    for headers in (
        {"Origin": "http://other.test"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        assert (
            client.post("/profile", data={"profession": "spy"}, headers=headers).status_code == 403
        )
    assert client.get("/api/profile").json()["profession"] is None
    client.post("/profile", data={"profession": "chef"}, headers={"Origin": server.url})
    assert client.get("/api/profile").json()["profession"] == "chef"


def test_another_site_may_link_to_a_search_but_not_embed_or_log_it(client, senses):
    foreign = {"Sec-Fetch-Site": "cross-site"}
    assert (
        client.get("/search?q=tide", headers=foreign | {"Sec-Fetch-Dest": "image"}).status_code
        == 403
    )
    assert (
        "Tides"
        in client.get("/search?q=tide", headers=foreign | {"Sec-Fetch-Dest": "document"}).text
    )
    assert "Tides" in client.get("/search?q=tide", headers={"Referer": "http://other.test/"}).text
    assert client.get("/api/history").json() == []


def test_every_answer_carries_the_policy(client):
    for path in ("/", "/static/base.css", "/api/history", "/missing"):
        headers = client.get(path).headers
        assert "default-src 'none'" in headers["content-security-policy"]
        assert "unsafe" not in headers["content-security-policy"]
        assert headers["x-content-type-options"] == "nosniff"


def test_a_huge_body_is_refused(client):
    assert client.put("/api/profile", json={"profession": "x" * 1_100_000}).status_code == 413
