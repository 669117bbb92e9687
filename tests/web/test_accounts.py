import pytest
from fastapi import HTTPException
from web.harness import PASSWORD

from salticid.web.security import WINDOW_SECONDS, LoginThrottle

PUBLIC = {("post", "/api/accounts"), ("post", "/api/session"), ("delete", "/api/session")}


def sign_in(client, name="ann", password=PASSWORD):
    return client.post("/api/session", json={"name": name, "password": password})


def owner_of(server):
    return server.register("ann", key=server.app.owner_key)


def test_users_see_nothing_of_each_other(server, client, senses):
    ann, bob = server.register("ann", profession="teacher"), server.register("bob")
    assert not ann.get("/api/search?q=estuary mud").json()["from_log"]
    assert ann.get("/api/search?q=estuary mud").json()["from_log"]
    assert "estuary mud" in ann.get("/api/suggestions").json()
    for other in (bob, client):
        assert other.get("/api/history").json() == []
        assert other.get("/api/suggestions").json() == []
        assert other.get("/api/profile").json()["profession"] is None
        assert not other.get("/api/search?q=estuary mud").json()["from_log"]
        other.delete("/api/history")
    assert [past["query"] for past in ann.get("/api/history").json()] == ["estuary mud"]


def test_neither_password_nor_token_is_stored(client, collection):
    made = client.post("/register", data={"name": "ann", "password": PASSWORD})
    cookie = made.history[0].headers["set-cookie"].lower()
    assert "httponly" in cookie and "samesite=lax" in cookie
    stored = (collection.path / "accounts.db").read_bytes()
    assert b"$argon2id$" in stored
    assert not any(secret.encode() in stored for secret in (PASSWORD, *client.cookies.values()))


def test_a_refused_registration_says_why_and_keeps_what_was_typed(server, client):
    server.register("Ann")
    for name, password, cause in (
        (" ANN ", "another password", "is taken"),
        ("bob", "short", "at least 8"),
        (" ", PASSWORD, "visible characters"),
    ):
        page = client.post(
            "/register", data={"name": name, "password": password, "profession": "cooper"}
        )
        assert page.status_code == 400
        assert cause in page.text and "cooper" in page.text and PASSWORD not in page.text


def test_a_token_works_until_it_is_signed_out(server, client):
    server.register("ann")
    bearer = {"Authorization": f"Bearer {sign_in(client).json()['token']}"}
    assert client.get("/api/profile", headers=bearer).json()["name"] == "ann"
    client.delete("/api/session", headers=bearer)
    assert client.get("/api/profile", headers=bearer).status_code == 401


def test_signing_in_leads_only_to_our_own_pages(server, client):
    server.register("ann")
    for wanted, reached in (
        ("/history", "/history"),
        ("//other.test", "/"),
        ("/\\other.test", "/"),
    ):
        typed = {"name": "ann", "password": PASSWORD}
        answer = client.post(
            "/sign-in", params={"next": wanted}, data=typed, follow_redirects=False
        )
        assert answer.headers["location"] == reached


def test_guessing_is_throttled(server, client):
    server.register("ann")
    assert sign_in(client).status_code == 201
    assert [sign_in(client, password="wrong").status_code for _ in range(5)] == [403] * 5
    refused = sign_in(client, "ANN")
    assert refused.status_code == 429
    assert int(refused.headers["retry-after"]) > 0


def test_the_throttle_spares_other_addresses_and_lifts_in_time():
    now = 0
    throttle = LoginThrottle(lambda: now)
    for number in range(20):
        throttle.count_attempt("there", f"name {number}")
    with pytest.raises(HTTPException, match="15 minutes"):
        throttle.count_attempt("there", "ann")
    throttle.count_attempt("here", "ann")
    now = WINDOW_SECONDS
    throttle.count_attempt("there", "ann")


def test_a_new_password_ends_the_other_sessions(server, client):
    ann = server.register("ann")
    client.post("/sign-in", data={"name": "ann", "password": PASSWORD})
    assert client.get("/api/profile").json()["name"] == "ann"
    assert (
        ann.post(
            "/profile/password", data={"password": "wrong", "new_password": "x" * 8}
        ).status_code
        == 403
    )
    ann.post("/profile/password", data={"password": PASSWORD, "new_password": "battery staple"})
    assert [each.get("/api/profile").json()["name"] for each in (ann, client)] == ["ann", None]
    assert sign_in(client, password="battery staple").status_code == 201


def test_a_deleted_account_leaves_nothing(server, collection, senses):
    ann, bob = server.register("ann"), server.register("bobolink", profession="cartwright")
    bob.get("/search?q=estuary")
    bob.post("/profile/delete", data={"password": PASSWORD})
    stored = (collection.path / "accounts.db").read_bytes()
    assert not any(word in stored for word in (b"bobolink", b"cartwright", b"estuary"))
    assert ann.post("/api/profile/delete", json={"password": PASSWORD}).status_code == 400


def test_a_shared_server_shows_a_stranger_nothing(shared_server, senses):
    stranger = shared_server.client()
    for path, methods in stranger.get("/api/openapi.json").json()["paths"].items():
        for method in methods.keys() - {method for method, each in PUBLIC if each == path}:
            assert stranger.request(method, path.replace("{id}", "1")).status_code == 401, path
    for path in ("/", "/search?q=tide", "/pages/1", "/export/file", "/crawl/progress"):
        assert stranger.get(path).url.path == "/sign-in"


def test_the_owner_needs_the_key_and_alone_manages(shared_server, senses, web):
    stranger = shared_server.client()
    bobs = {"name": "bob", "password": PASSWORD}
    assert stranger.post("/api/accounts", json=bobs | {"key": "guess"}).status_code == 403
    ann = owner_of(shared_server)
    used_key = {"key": shared_server.app.owner_key}
    assert stranger.post("/api/accounts", json=bobs | used_key).status_code == 403

    ann.post("/registration", data={"open": "true"})
    bob = shared_server.register("bob")
    assert "Tides" in bob.get("/search?q=tide").text
    assert "Only the owner" in bob.get("/crawl").text
    order = {"urls": [web.url()]}
    for method, path, body in (
        ("post", "/api/crawl", order),
        ("post", "/api/crawl/stop", None),
        ("post", "/api/crawl/resume", {}),
        ("post", "/api/search/live", {"q": "tide"}),
        ("put", "/api/pages/1/mark", {"relevant": True}),
        ("put", "/api/registration", {"open": False}),
        ("post", "/crawl", None),
        ("post", "/search/live", {"q": "tide"}),
    ):
        assert bob.request(method, path, json=body).status_code == 403, path
    assert ann.post("/api/crawl", json=order).status_code == 202
