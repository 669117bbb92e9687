import pytest
from hypothesis import given
from hypothesis import strategies as st

from salticid.crawlers.databases.forms.classifier import read_forms
from salticid.crawlers.databases.forms.model import Option
from salticid.page.document import Document

URL = "http://shop.test/a/page?x=1"


def forms_of(html, url=URL):
    return read_forms(Document(html, url))


def fields_of(html):
    return forms_of(f"<form>{html}</form>")[0].fields


@pytest.mark.parametrize(
    "html",
    [
        "<table><form><tr><td><input name=a><td><input name=b></tr></form></table>",
        "<table><tr><td><form><input name=a></td><td><input name=b></form></td></table>",
        "<table><form><input name=a><tr><td><input name=b></td></tr></form></table>",
        "<div><form><input name=a></div><div><input name=b></form></div>",
        "<input name=a form=f><form id=f><input name=b><input name=c form=other></form>",
        "<form><input name=a><!-- </form><input name=c> --><input name=b></form>",
        "<form><input name=a><script>w('</form><form>')</script><input name=b></FORM >",
        "<form><input name=a><form><input name=b><input name=c disabled></form>",
    ],
)
def test_a_form_owns_what_a_browser_would_send(html):
    (form,) = forms_of(f"<input name=before>{html}<input name=after>")
    assert [field.name for field in form.fields] == ["a", "b"]


def test_forms_in_one_table_keep_their_own_fields_and_words():
    rows = [f"<form><tr><td>Label {n}<td><input name={n}></tr></form>" for n in "ab"]
    forms = forms_of(f"<table>{''.join(rows)}</table>")
    read = [(form.index, form.text, [field.name for field in form.fields]) for form in forms]
    assert read == [(0, "Label a", ["a"]), (1, "Label b", ["b"])]


@pytest.mark.parametrize(
    "html",
    [
        "Other <input name=a id=x><label for=x>Year <b>built</b></label>",
        "Other <label><input name=a> Year built</label>",
        "Other <input name=a aria-label='Year built'>",
        "<input name=a aria-labelledby=x><p id=x>Year built</p>",
        "<p>Intro</p><b>Year</b> built: * <input type=hidden name=h><input name=a>",
        "<input name=a placeholder='Year built'>",
        "<table><tr><td>Town<td>Year built<tr><td><input name=b><td><input name=a></table>",
        "<table><tr><td>Town<td><input name=b><tr><td>Year built<td><input name=a></table>",
    ],
)
def test_labels(html):
    assert [field.label for field in fields_of(html) if field.name == "a"] == ["Year built"]


def test_choices_that_share_a_name_are_one_field():
    colour, size, stock = fields_of(
        "Colour: <input type=radio name=c value=r>Red <input type=radio name=c value=g checked>"
        "Green<p>Size<br><input type=checkbox name=s value=1>Small<input type=checkbox name=s>Large"
        "<p><label><input type=checkbox name=stock required> In stock</label>"
    )
    assert (colour.label, colour.kind, colour.value) == ("Colour", "radio", "g")
    assert colour.options == [Option("r", "Red"), Option("g", "Green", True)]
    assert (size.label, size.value, size.multiple) == ("Size", None, True)
    assert (stock.label, stock.options[0].value, stock.required) == ("In stock", "on", True)


@pytest.mark.parametrize(
    ("html", "kind", "value"),
    [
        ("<select name=a><option value=''>Any<option>Oak</select>", "select", ""),
        ("<select name=a><optgroup><option>Ash<option selected> Oak </select>", "select", "Oak"),
        ("<select name=a><option selected disabled>Pick<option>Oak</select>", "select", None),
        ("<select name=a multiple><option>Oak</select>", "select", None),
        ("<textarea name=a><input> </form></textarea>", "textarea", "<input> </form>"),
        ("<input name=a type=HIDDEN value='<form x>'>", "hidden", "<form x>"),
        ("<input name=a style='display: none' value=1>", "hidden", "1"),
        ("<input name=a type=search>", "text", ""),
        ("<input type=reset><button name=a value=1>Go</button>", "submit", "1"),
    ],
)
def test_kinds_and_defaults(html, kind, value):
    assert [(field.kind, field.value) for field in fields_of(html)] == [(kind, value)]


@pytest.mark.parametrize(
    ("html", "action", "fault"),
    [
        ("<base href=/b/><form action='find?old=1#top'>", "http://shop.test/b/find?old=1", None),
        ("<base href=/b/><form action=' '>", URL, None),
        ("<form action='javascript:go()'>", URL, "only a script can submit it"),
        ("<form action='http://['>", URL, "its action is not a web address"),
    ],
)
def test_actions(html, action, fault):
    (form,) = forms_of(f"{html}<input name=q></form>")
    assert (form.action, form.method, form.fault) == (action, "GET", fault)


def test_the_words_in_and_around_a_form():
    (form,) = forms_of(
        "<a href=/>Home</a><h2>Trees</h2><p>Pick one.<form method=post>Kind"
        "<select name=k><option>Oak</select><input type=image alt=Find></form>"
    )
    assert (form.heading, form.context, form.text) == ("Trees", "Trees Pick one.", "Kind")
    assert (form.method, form.buttons) == ("POST", ["Find"])


def test_a_form_has_one_signature_on_every_page():
    def signature(html, url=URL):
        return forms_of(html, url)[0].signature

    form = "<form action=/find><input name=q value={0}><input type=hidden name={1} value={0}>"
    results = "http://www.shop.test/find?q=b"
    assert signature(form.format("a", "token")) == signature(form.format("b", "token"), results)
    assert signature(form.format("a", "db")) != signature(form.format("b", "db"))
    assert signature(form.format("a", "x")) != signature(form.format("a", "x"), "http://b.test/")
    floating = "<form><input name=q></form>"
    assert signature(floating) != signature(floating, results)
    assert signature(f"<nav>{floating}") == signature(f"<nav>{floating}", results)


def test_the_shared_tree_is_left_alone():
    document = Document("<table><form><tr><td><input name=a></form></table>", URL)
    before = document.tree.html
    assert read_forms(document) and document.tree.html == before


def test_huge_and_deep_forms_are_read():
    boxes = "<div><input type=checkbox name=c>word" * 5000
    assert len(fields_of(boxes)[0].options) == 5000


PIECES = (
    "<form>|</form>|<table>|<tr>|<td>|</table>|<input name=a>|<input type=radio name=r>|<select>"
    "|<option>|</select>|<label for=x>|<textarea id=x>|<button>|<!--|-->|<svg>|<form action='|'>"
    "|<input data-source-place=x|<!/form 9>|word|\ud800|<template>|<form action=//[>"
)


@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=25))
def test_any_markup_can_be_read(pieces):
    forms = forms_of("".join(pieces))
    assert [form.index for form in forms] == list(range(len(forms)))
    assert all(form.action.startswith("http") and 0 < form.probability <= 1 for form in forms)
