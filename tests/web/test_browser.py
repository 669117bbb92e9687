"""What a person does, in a real Chromium."""

import os
import re
import shutil
import time

import pytest
from loopback import prose
from playwright.sync_api import expect, sync_playwright
from web.harness import MARKUP, PASSWORD, serve_almanac, serve_markup, serve_senses

from salticid.search.documents import number_of
from salticid.store.history import LOCAL_USER, SearchLog, accounts_db

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def page(browser, server):
    """It fails a test in which a script fails, the policy is broken, or another host is asked."""
    faults = []
    with browser.new_context(base_url=server.url) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda note: note.type == "error" and faults.append(note.text))
        page.on("request", lambda sent: sent.url.startswith(server.url) or faults.append(sent.url))
        yield page
    assert faults == []


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def go(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def assert_opening_is_stored(page, collection, query):
    """The browser may never report the response: the page that sent the request is gone."""
    page.wait_for_url("**/pages/*")
    document = number_of("page", int(re.search(r"/pages/(\d+)", page.url)[1]))
    for _ in range(600):
        with accounts_db(collection.path) as db:
            clicks = SearchLog(db, LOCAL_USER).clicks(limit=10)
        if clicks:
            break
        time.sleep(0.05)
    assert clicks == [(query, document)]


def test_from_registering_to_deleting_the_history(page, web):
    serve_senses(web)
    page.goto("/")
    go(page, "Profile")
    go(page, "register")
    page.get_by_label("Name").fill("Ann")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_label("Profession").fill("software engineer")
    press(page, "Register")

    go(page, "Start a crawl")
    page.get_by_label("Start from").fill(web.url())
    press(page, "Start")
    expect(page.get_by_role("button", name="Resume")).to_be_visible()
    expect(page.get_by_role("heading", name="Finished")).to_be_visible()

    go(page, "Search")
    box, first = page.get_by_role("combobox"), page.locator(".hit").first
    box.fill("class")
    box.press("Enter")
    expect(first.locator("h2")).to_have_text(re.compile("Java|Python"))
    first.get_by_text("Why this result").click()
    expect(first).to_contain_text("profession")
    for_engineer = page.locator(".hit h2").all_inner_texts()
    page.get_by_role("switch").press("Space")
    expect(page.get_by_role("switch")).not_to_be_checked()
    expect(first).not_to_contain_text("profession")
    assert page.locator(".hit h2").all_inner_texts() != for_engineer

    go(page, "Search")
    box.focus()
    expect(page.get_by_role("option", name="class", exact=True)).to_be_visible()

    go(page, "History")
    press(page, "Delete class")
    expect(page.get_by_text("No searches to show")).to_be_visible()


def test_searching_by_keyboard_alone(page, senses, collection):
    page.goto("/")
    page.keyboard.type("estu")
    expect(page.get_by_role("option").first).to_have_text("estuary")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Tides", exact=True).press("Enter")
    assert_opening_is_stored(page, collection, "estuary")
    expect(page.get_by_role("article")).to_contain_text("The tide rises twice a day")


def test_the_plot_grows_until_the_crawl_is_stopped(page, web):
    serve_almanac(web)
    page.goto("/crawl")
    page.get_by_label("Start from").fill(web.url())
    page.get_by_placeholder("such as sea birds").fill("birds")
    page.get_by_text("More options").click()
    page.get_by_label("Seconds between").fill("0.4")
    press(page, "Start")
    line = page.locator("polyline.line-1")
    expect(line).not_to_have_attribute("points", line.get_attribute("points"))
    press(page, "Stop")
    expect(page.get_by_role("heading", name="Stopped: all is saved")).to_be_visible()


def test_live_search_updates_the_list(page, web, collection):
    serve_senses(web)
    collection.crawl(web.url(), max_pages=1, delay=0)
    page.goto("/search?q=tides")
    expect(page.locator("#hits")).not_to_contain_text("estuary")
    press(page, "Search live")
    expect(page.locator("#count")).to_contain_text("Done")
    expect(page.locator("#hits")).to_contain_text("estuary")
    source = page.get_by_label("Filters").get_by_role("link", name="127.0.0.1")
    source.click()
    expect(source).to_have_attribute("aria-current", "true")
    expect(page.locator("#hits")).to_contain_text("estuary")


def test_a_page_of_markup_and_scripts_stays_text(page, web, collection):
    def assert_inert():
        expect(page.locator("main")).to_contain_text(MARKUP)
        assert page.locator("main :is(script, img, #injected, [href^=javascript])").count() == 0
        assert page.evaluate("window.ran") is None

    serve_markup(web)
    collection.crawl(web.url(), delay=0)
    for path in ("/pages", "/pages/1", "/pages/2", "/search?q=gannet"):
        page.goto(path)
        assert_inert()
    press(page, "Search live")
    expect(page.locator("#count")).to_contain_text("Done")
    assert_inert()


def test_no_page_is_wider_than_a_phone(page, senses):
    page.set_viewport_size({"width": 340, "height": 700})
    for path in (
        "/",
        "/search?q=class",
        "/pages",
        "/pages/2",
        "/crawl",
        "/history",
        "/docs",
        "/audit",
        "/graph",
    ):
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 340, path


def test_going_back_shows_the_same_answer_and_is_no_new_search(page, senses, client, collection):
    page.goto("/search?q=class")
    titles = page.locator(".hit h2").all_inner_texts()
    go(page, titles[-1])
    assert_opening_is_stored(page, collection, "class")
    page.go_back()
    expect(page.locator(".hit h2")).to_have_text(titles)
    assert [each["times"] for each in client.get("/api/history").json()] == [1]
    go(page, "History")
    client.delete("/api/history")
    page.go_back()
    expect(page.locator(".hit h2")).to_have_count(len(titles))
    assert client.get("/api/history").json() == []


def test_filters_come_first_for_the_keyboard_and_outlast_the_switches(page, senses, client):
    client.put("/api/profile", json={"profession": "teacher"})
    page.goto("/search?q=class")
    page.get_by_role("button", name="Search live").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    expect(page.locator(".groups a").first).to_be_focused()
    page.get_by_role("link", name="Programming").click()
    expect(page.locator(".hit")).to_have_count(2)
    with page.expect_navigation():
        page.get_by_text("For my profession").click()
    expect(page.locator(".hit")).to_have_count(2)
    press(page, "Search live")
    expect(page.locator("#count")).to_contain_text("Done")
    expect(page.locator(".hit")).to_have_count(2)


def test_a_hit_opens_at_its_section(page, web, collection):
    parts = (f"<h2 id=p{n}>Part {n}</h2><p>{prose(n, 200)}</p>" for n in range(20))
    web.routes["/"] = f"<title>Tides</title>{''.join(parts)}<h2 id=main>Neaps</h2><p>Weak tides."
    collection.crawl(web.url(), delay=0)
    page.goto("/search?q=weak+neaps")
    go(page, "Tides")
    expect(page.get_by_role("heading", name="Neaps")).to_be_in_viewport()


def test_a_wrong_value_in_a_folded_option_is_shown(page):
    page.goto("/crawl")
    field = page.locator("[name=max_depth]")
    field.evaluate("field => { field.value = -1 }")
    expect(field).to_be_hidden()
    page.locator("form.order button.primary").click()
    expect(field).to_be_visible()
