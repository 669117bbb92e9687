from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from salticid.page.page import ParsedPage

SIGNS = [*"\\`*_[]()<>!#+-=|~&;:. a\n", "1.", "2)", "&amp;", "<b>", "---", "```", "    "]
hostile_text = st.lists(st.sampled_from(SIGNS), max_size=12).map("".join)


def markdown(body, headers=None):
    return ParsedPage(body, "https://birds.test/", headers).markdown


def rendered(source):
    renderer = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    return LexborHTMLParser(renderer.render(source)).body


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<nav>Menu</nav><h2>Terns</h2><p>One<br>two", "## Terns\n\nOne\\\ntwo"),
        ("<b>bold </b>and <i>slanted</i> <del>gone</del>", "**bold** and *slanted* ~~gone~~"),
        ("<a href='/a (b)#c'>a <b>tern</b></a>", "[a **tern**](https://birds.test/a%20%28b%29#c)"),
        ("<a href='javascript:go()'>go</a>", "go"),
        ("Look!<a href=/a>a</a>", "Look\\![a](https://birds.test/a)"),
        ("<ol><li>a<ul><li>b<li>c</ul><li><p>d<p>e</ol>", "1. a\n   - b\n   - c\n2. d\n\n   e"),
        ("<blockquote><p>a<p>b</blockquote>c", "> a\n>\n> b\n\nc"),
        ("<code>a`*b</code> snake_case", "`` a`*b `` snake_case"),
        ("<pre><code class=language-py>if a:\n  ```</code></pre>", "````py\nif a:\n  ```\n````"),
        (
            "<table><tr><th>a<th>b<th>c<tr><td colspan=2>x|y<td>z<tr><td><td>1</table>",
            "| a | b | c |\n| --- | --- | --- |\n| x\\|y |  | z |\n|  | 1 |  |",
        ),
        ("<table><tr><td><p>a<p>b<td>c</table>", "a\n\nb\n\nc"),
    ],
)
def test_markup(html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize(
    "template",
    [
        "<p>x<br>{0}<br>{0}",
        "<h1>{0}</h1>",
        "<ul><li>{0}</ul>",
        "<p>x <code>{0}</code>",
        "<blockquote><pre>{0}</pre></blockquote>",
        "<table><tr><td>x<td>{0}<tr><td>y<td><code>{0}</code></table>",
    ],
)
@given(hostile_text)
def test_text_stays_text(template, text):
    html = template.format(escape(text))
    assert rendered(markdown(html)).text().split() == (
        LexborHTMLParser(html).body.text(separator=" ").split()
    )


@given(hostile_text)
def test_plain_text_stays_text(text):
    body = rendered(markdown(text, {"content-type": "text/plain"}))
    assert body.text().split() == text.split()
    assert {node.tag for node in body.traverse()} <= {"body", "p", "br"}
