"""All of a page's content is kept, or what the user chooses, in any format."""

import io
import zipfile

import pytest
from loopback import Reply, html, prose

import salticid
from salticid import UsageError

MENU = "".join(f'<li class="item m{n}"><a href="/{n}">Menu {n}</a></li>' for n in range(25))
WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
OOXML = "http://schemas.openxmlformats.org"


def manual_page(body):
    sections = (
        f"<section><h2>Part {n}</h2><p>{prose(n)} <code>x{n}</code></p></section>" for n in range(4)
    )
    return (
        f'<title>Tool</title><nav><p>Site map</p></nav><div class="sidebar"><ul>{MENU}</ul></div>'
        f'<div role="main"><h1>Tool</h1>{"".join(sections)}{body}</div><footer>Imprint</footer>'
    )


def word_file(*paragraphs):
    body = "".join(f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>" for text in paragraphs)
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{OOXML}/package/2006/content-types"><Override '
        f'PartName="/word/document.xml" ContentType="{WORD}.main+xml"/></Types>',
        "_rels/.rels": f'<Relationships xmlns="{OOXML}/package/2006/relationships"><Relationship '
        f'Id="r" Type="{OOXML}/officeDocument/2006/relationships/officeDocument" '
        'Target="word/document.xml"/></Relationships>',
        "word/document.xml": f'<w:document xmlns:w="{OOXML}/wordprocessingml/2006/main">'
        f"<w:body>{body}</w:body></w:document>",
    }
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as package:
        for name, text in parts.items():
            package.writestr(name, text)
    return packed.getvalue()


def test_what_looks_like_a_menu_inside_the_content_stays():
    rows = "".join(f'<tr><td><a href="/{n}">kind{n}</a></td><td>Home</td></tr>' for n in range(9))
    body = (
        f'<section><table>{rows}</table><dl><dt><a href="/o">open</a>(path)</dt><dd>Login</dd></dl>'
        '<div class="seealso"><p>See also</p><p><a href="/c">Contact</a></p></div></section>'
    )
    text = salticid.analyze(manual_page(body), "http://docs.test/").text
    assert all(part in text for part in ("kind0", "kind8", "open(path)", "Login", "Contact"))
    assert "Menu" not in text and "Imprint" not in text


def test_changing_what_is_kept_reads_the_pages_again(web, crawl, collection, stored):
    web.routes = {"/": manual_page('<p class="note">Mind the gap.</p>'), "/1": html("Plain")}
    crawl()
    main = stored()["/"]["text"]
    web.requests.clear()
    crawl(keep="all")
    assert all(part in stored()["/"]["markdown"] for part in ("Site map", "Menu 3", "Imprint"))
    assert collection.search("imprint")
    crawl(select="p.note, h1")
    assert stored()["/"]["text"] == "Tool\nMind the gap."
    assert stored()["/1"]["text"].startswith(prose("Plain"))
    assert web.paths == []
    assert "matches no text on 1 page" in " ".join(crawl(refresh=True, full=True).notes)
    assert stored()["/"]["text"] == "Tool\nMind the gap."
    crawl(keep="main")
    assert stored()["/"]["text"] == main


def test_a_malformed_selector_is_refused_at_once(crawl, collection):
    with pytest.raises(UsageError, match="not a CSS selector"):
        crawl(select="div[")
    assert not collection.path.exists()


def test_linked_documents_are_read_and_a_damaged_one_is_told(web, crawl, collection, stored):
    minutes = word_file("Minutes", "The ferry &lt;b&gt; sails at noon.")
    web.routes = {
        "/": html("Home", links=["/a.docx", "/get", "/cut.docx", "/b.rtf"]),
        "/a.docx": Reply(minutes, content_type=WORD),
        "/get": Reply(word_file("Agenda"), content_type="application/force-download"),
        "/cut.docx": Reply(minutes[:300], content_type=WORD),
        "/b.rtf": Reply(rb"{\rtf1\ansi Caf\'e9 menu\par}", content_type="application/rtf"),
    }
    crawl()
    pages = stored()
    assert (pages["/a.docx"]["title"], pages["/get"]["text"]) == ("Minutes", "Agenda")
    assert "The ferry <b> sails at noon." in pages["/a.docx"]["text"]
    assert pages["/b.rtf"]["text"] == "Café menu"
    assert "damaged" in collection.why(web.url("/cut.docx"))["detail"]


def test_a_page_that_a_browser_saved_as_one_file(collection, tmp_path):
    (tmp_path / "saved.mhtml").write_bytes(
        b'From: <Saved by Blink>\r\nContent-Type: multipart/related; boundary="B"\r\n\r\n--B\r\n'
        b"Content-Type: text/html\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n"
        b"<meta charset=3Dutf-8><title>F=C3=A4hre</title><p>It sails at no=\r\non.</p>\r\n--B--\r\n"
    )
    collection.add(tmp_path / "saved.mhtml")
    (page,) = collection.records()
    assert (page["title"], page["text"]) == ("Fähre", "It sails at noon.")
