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


KATEX = (
    "<span class=katex><span class=katex-mathml><math><semantics><mi>x</mi>"
    "<annotation encoding=application/x-tex>a_1 < b</annotation></semantics></math></span>"
    "<span class=katex-html>a1&lt;b</span></span>"
)


@pytest.mark.parametrize(
    ("html", "text", "expected"),
    [
        ("5 × 10<sup>-3</sup> mol of CO<sub>2</sub>", "5 × 10⁻³ mol of CO₂", None),
        ("2<sup>n+1</sup>, e<sup><i>x</i></sup>", "2^(n+1), e^x", None),
        ("the 4<sup>th</sup> egg", "the 4th egg", None),
        (f"if {KATEX} holds", "if a_1 < b holds", "if $a_1 < b$ holds"),
        (r"<div class=math>\[x^2\]</div>", "x^2", "$$x^2$$"),
        ("<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", r"\frac{1}{2}", r"$\frac{1}{2}$"),
        (
            "<div class=highlight-ruby><pre><div>def a</div><div>  1</div></pre></div>",
            "def a\n  1",
            "```ruby\ndef a\n  1\n```",
        ),
        ("<pre data-lang=go>a<br>b</pre>", "a\nb", "```go\na\nb\n```"),
        ("<ol start=4><li>a<li>b<li value=9>c</ol>", "a\nb\nc", "4. a\n5. b\n9. c"),
        ("<section id=eggs><h2>Eggs</h2></section>", "Eggs", "## Eggs {#eggs}"),
        (
            "<p>a<figure><img src=/t.jpg><figcaption>A tern</figcaption></figure><p>b",
            "a\nA tern\nb",
            "a\n\n![](https://birds.test/t.jpg)\n\nA tern\n\nb",
        ),
        (
            "<p>a <img src=/t.jpg alt=[T]> b<img src=/spacer.gif>",
            "a b",
            "a ![\\[T\\]](https://birds.test/t.jpg) b",
        ),
        (
            "<table><tr><th>a<th>b<th>c<tr><td>1<td rowspan=2>2<td><p>3<p>4<tr><td>5<td>6"
            "<tr><td><img src=/y alt=Yes><td><td>7</table>",
            "a\tb\tc\n1\t2\t3 4\n5\t\t6\n\t\t7",
            "| a | b | c |\n| --- | --- | --- |\n| 1 | 2 | 3<br>4 |\n| 5 | 2 | 6 |\n"
            "| ![Yes](https://birds.test/y) |  | 7 |",
        ),
        (
            "<table><tr><td>a<td><pre>b\n c</pre><tr><td>d<td>e</table>",
            "a\nb\n c\nd\te",
            "a\n\n```\nb\n c\n```\n\nd\n\ne",
        ),
        (
            "<p>In 1998<sup><a href=#n1>1</a></sup>.<ol><li id=n1><p>Or so. <a href=#r>↩</a></ol>",
            "In 1998[1].\nOr so. ↩",
            "In 1998[^1].\n\n[^1]: Or so.",
        ),
        (
            "<p>Eggs <a href=#n>[2]</a><div id=n><span>[<a href=#r>2</a>]</span><p>Three.</div>",
            "Eggs [2]\n[2]\nThree.",
            "Eggs [^2]\n\n[^2]: Three.",
        ),
    ],
)
def test_notation_survives_in_text_and_markdown(html, text, expected):
    page = ParsedPage(html, "https://birds.test/")
    assert (page.text, page.markdown) == (text, expected or text)


def test_a_formula_cannot_smuggle_markup():
    body = rendered(markdown(r"<span class=math>\(&lt;img src=x&gt; [a](//b.test)\)</span>"))
    assert {node.tag for node in body.traverse()} == {"body", "p"}
