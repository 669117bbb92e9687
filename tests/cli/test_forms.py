from salticid.cli.forms import print_forms
from salticid.crawlers.databases.forms.classifier import read_forms
from salticid.page.document import Document

CART = "<form method=post action=/cart><input name=qty><button>Add to cart</button></form>"
OPTIONS = "".join(f"<option>{year}" for year in range(2000, 2010))
SEARCH = (
    f"<form action=/search>Year <select name=y>{OPTIONS}</select>"
    "Na\x1b[2Jme <input name=n required><button>Search</button></form>"
)


def test_a_search_is_shown_among_many_other_forms(capsys):
    forms = read_forms(Document(CART * 12 + SEARCH, "http://a.test/"))
    forms[-1].relevance = 0.9
    print_forms(forms)
    shown = capsys.readouterr().out
    for part in ("13. search", "on topic (0.90)", "2003 and 6 more", "me*", "and 3 more forms"):
        assert part in shown
    assert "never submitted" in shown and "\x1b" not in shown


def test_no_forms_no_heading(capsys):
    print_forms([])
    assert capsys.readouterr().out == ""
