import pytest

from salticid.crawlers.databases.forms.classifier import read_forms
from salticid.page.document import Document

BOX = "<input type=search name=q placeholder=Search>"
ACTING_BUTTONS = [
    "Sign in",
    "Subscribe",
    "Buy now",
    "Contact us",
    "Book now",
    "Reset password",
    "Place order",
    "Save this search",
    "Send message",
    "In den Warenkorb",
    "Подписаться",
]
ARTICLE = "<h1>Our story</h1>" + "<p>We began in a shed, long ago." * 50


def form_of(html):
    return read_forms(Document(html, "http://shop.test/"))[0]


def form(action, fields, button, method="post"):
    return f"<form action={action} method={method}>{fields}<button>{button}</button></form>"


@pytest.mark.parametrize(
    ("kind", "fields", "button"),
    [
        ("search", "Species <input name=s> Family <select name=f><option>Any</select>", "Find"),
        ("login", "User <input name=user> Password <input type=password name=pw>", "Log in"),
        (
            "registration",
            "Name <input name=name> E-mail <input name=email> Password <input type=password "
            "name=pw> Repeat it <input type=password name=pw2>",
            "Create account",
        ),
        ("password/login recovery", "Forgot it? E-mail <input name=email>", "Reset password"),
        ("contact/comment", "Name <input name=name> Message <textarea name=m></textarea>", "Send"),
        ("join mailing list", "Newsletter <input type=email name=email>", "Subscribe"),
        ("order/add to cart", "Quantity <input name=qty value=1>", "Add to cart"),
        ("other", "<input type=radio name=poll>Yes <input type=radio name=poll>No", "Vote"),
    ],
)
def test_types(kind, fields, button):
    read = form_of(form("/x", fields, button))
    assert (read.type, read.searchable, read.relevance) == (kind, kind == "search", None)


@pytest.mark.parametrize(
    "sign",
    [
        "<input type=password name=x>",
        "<input type=file name=x>",
        "<input type=email name=x>",
        "Your e-mail <input name=x>",
        "<input name=card_number>",
        "<input type=hidden name=action value=delete>",
        *(f"<button>{words}</button>" for words in ACTING_BUTTONS),
    ],
)
def test_a_sign_of_acting_overrules_a_form_that_looks_like_a_search(sign):
    assert form_of(form("/search", BOX, "Search", "get")).searchable
    assert not form_of(form("/search", BOX + sign, "Search", "get")).searchable


@pytest.mark.parametrize(
    ("action", "more"),
    [
        ("/cart/add", ""),
        ("/unsubscribe.php", ""),
        ("/index.php?do=logout", ""),
        ("/contact", ""),
        ("/x", "<textarea name=t></textarea>"),
        ("/x", "Phone <input name=p>"),
    ],
)
def test_the_address_or_a_message_gives_a_form_away(action, more):
    assert form_of(form("/x", BOX, "Go", "get")).searchable
    assert not form_of(form(action, BOX + more, "Go", "get")).searchable


@pytest.mark.parametrize(
    ("action", "button"),
    [("/register", "Search the register"), ("/x", "Find contacts"), ("/books", "Book search")],
)
def test_a_database_may_hold_what_other_forms_do(action, button):
    assert form_of(form(action, BOX, button, "get")).searchable


def test_sorting_is_no_search():
    sorter = "Sort by <select name=sort><option>Name<option>Date</select>"
    assert not form_of(form("/search", sorter, "Go", "get")).searchable


PLAIN = form("/search", BOX, "Go", "get")
SCOPE = "<input type=radio name=s>Web <input type=radio name=s>This site"


@pytest.mark.parametrize(
    ("html", "is_site_search"),
    [
        (f"<header>{PLAIN}</header>", True),
        (f"<div class=left-sidebar><h3>Look up</h3>{PLAIN}</div>", True),
        (PLAIN + ARTICLE, True),
        (form("/search", "Search this site <input name=q>", "Go", "get"), True),
        (form("/search", BOX + SCOPE, "Go", "get"), True),
        (PLAIN, False),
        (f"<div class=has-sidebar><h1>Herbarium</h1>{PLAIN}{ARTICLE}</div>", False),
        (f"<aside>{form('/search', BOX + 'Year <input name=y>', 'Go', 'get')}</aside>", False),
    ],
)
def test_site_search_boxes(html, is_site_search):
    read = form_of(html)
    assert (read.searchable, read.site_search) == (True, is_site_search)
