"""Seed lists and blocklists, however they were saved."""

import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from loopback import html

from salticid.core.blocklist import read_blocklist
from salticid.core.errors import UsageError
from salticid.core.lists import read_list
from salticid.core.seeds import read_seeds

A, B = SEEDS = ["https://a.org/", "https://b.org/x?y=1,2"]
BOOKMARKS = f"""<!DOCTYPE NETSCAPE-Bookmark-file-1>
<TITLE>Bookmarks</TITLE><DL><p><DT><H3>Birds</H3>
<DL><p><DT><A HREF="{A}" ICON_URI="https://a.org/icon.png">A</A></DL><p>
<DT><A HREF="javascript:go()">Go</A><DT><A HREF="{B}">B</A></DL>"""
CHROME = {"roots": {"bar": {"children": [{"url": A}, {"children": [{"name": "c.org", "url": B}]}]}}}
FIREFOX = {"children": [{"iconUri": "https://a.org/i", "uri": A}, {"uri": "place:x"}, {"uri": B}]}


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "list").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "list"

    return save


@pytest.mark.parametrize(
    "content",
    [
        f"{A}\n{B}\n{A}",
        "\ufeff a.org \r\n\r\n# a comment\r\nb.org/x?y=1,2  # another\r\n\x1a",
        "a.org\r\nb.org/x?y=1,2\r\n".encode("utf-16"),
        "a.org\rb.org/x?y=1,2\r".encode("utf-16-le"),
        f"海鳥\n{A}\n{B}".encode("utf-16-be"),
        f'My sites\n\nname,url\nA,{A}\nNo site,n/a\n"B, Ltd" , "{B}" \n,\nTotal,\n',
        f"url;Größe\n{A};1\nurl;Größe\n{B};2\n".encode("cp1252"),
        f"Seite;Größe\nhttps://a.org/;1\n{B};2\n",
        f"sep=;\n{A};1\n{B};2\n",
        f'```csv\nA,{A}\nB,"{B}"\n```\n',
        f'Node.js,{A}\n"Best" birds,"{B}"',
        f'url,note\n{A},"never closed\n"{B}",5" disk',
        f'"{A}" # terns, gulls\n"{B}"',
        f'url ; note\n{A} ; "two\nlines" ; \n{B} ; ""',
        f"{A}\tfirst\n{B}\tsecond\n",
        f'notes,Website,logo\n"see\n# 1\nhttps://c.org/",{A},https://a.org/i\n,"{B}",\n',
        f"Birds\n- [A]({A})\n2. <{B}>\nmailto:a@a.org",
        f"| Name | Link |\n|---|---|\n| A | {A} |\n| B | {B} |",
        f"{A} | A, the first\n{B} | B",
        f"{A} {B}",
        f"- {A} # terns, gulls\n- {B}",
        f'name,url\nIssue # 5,{A}\n"#1","{B}"',
        BOOKMARKS,
        BOOKMARKS.encode("utf-16"),
        json.dumps(CHROME, indent=3),
        json.dumps(FIREFOX),
        json.dumps({"seeds": ["a.org", B]}),
        f'# mine\n{{"url": "{A}", "links": ["https://c.org/"]}}\n\n{{"url": "{B}"}}\n',
        f'<?xml version="1.0"?><urlset><url><loc>{A}</loc></url><url><loc> {B} </loc></url>',
    ],
)
def test_seeds_are_read_however_they_were_saved(saved, content):
    assert read_seeds(saved(content)) == SEEDS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a.org\n\nnot a url\n", "line 3: 'not a url' is not a web address"),
        ("htp://a.org\nb.org", "line 1"),
        ("a.org the first\nb.org", "line 1.*remark"),
        (f"A,{A}\nB,{B}", "line 2.*may be one address"),
        ("sep=,\nname,url\nA,a org\nB,b.org", "line 3: 'a org'"),
        ('name,url\n"two\nlines",a.org\nB,b', "line 4"),
        ("a.org\nhttps://b.org/my file.pdf", "line 2.*%20"),
        ("https://a.org/x,1\nhttps://b.org/y,2", "line 1.*may be one address"),
        (f"A,{A}\n{B}\nc.org", "line 2.*may be one address"),
        (f"name,url\nB,{B}", "line 2.*more cells than the header"),
        (f"{A},https://c.org/\nhttps://d.org/,https://e.org/", "line 1.*several columns"),
        ("a.org\nhtp://me:secret@b.org", "line 2: 'htp://b.org'"),
        ('[\n"a.org",\n]', "line 3, column 1: the JSON is broken"),
        pytest.param("[" * 100_000, "too deep", id="deep"),
        (b"PK\x03\x04\x14\0", "is a workbook.*as CSV"),
        (b"mozLz40\0", "export from Firefox"),
        (b"a.org\nb\0.org\nc.org\nd.org\ne.org", "line 2: a zero byte"),
        ("name,url\n", "no web address"),
    ],
)
def test_a_doubtful_seed_file_is_refused_with_its_line_and_cause(saved, content, message):
    with pytest.raises(UsageError, match=message):
        read_seeds(saved(content))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_accents_in_a_url_survive_each_encoding(saved, encoding):
    content = "https://bücher.example/möwe\r\n".encode(encoding)
    assert read_seeds(saved(content)) == ["https://xn--bcher-kva.example/m%C3%B6we"]


def test_a_cell_may_be_longer_than_the_csv_module_allows(saved):
    assert read_seeds(saved(f'url,text\n{A},"{"word " * 40_000}"\n"{B}",')) == SEEDS


def test_links_that_cannot_be_crawled_are_counted(saved, caplog):
    read_seeds(saved(BOOKMARKS))
    assert "Passed over 1 link" in caplog.text


@given(
    st.lists(st.text('ab ,;|"\n\té#', max_size=12), min_size=2, max_size=2), st.sampled_from(",;\t")
)
def test_any_note_beside_a_url_leaves_it_whole(notes, delimiter):
    table = io.StringIO()
    rows = [("url", "note"), *zip(SEEDS, notes, strict=True)]
    csv.writer(table, delimiter=delimiter, lineterminator="\n").writerows(rows)
    assert [address for _, address in read_list(table.getvalue(), "list")] == SEEDS


@pytest.mark.parametrize("ending", ["csv", "jsonl"])
def test_our_own_exports_are_seed_lists(web, collection, crawl, tmp_path, ending):
    web.routes["/"] = html("Home", "See https://c.org/ <p>" + "word " * 30_000, ["/a,b"])
    web.routes["/a,b"] = html("Other")
    crawl()
    for what, paths in (("pages", ["/", "/a,b"]), ("links", ["/a,b"])):
        collection.export(what, tmp_path / f"out.{ending}")
        assert read_seeds(tmp_path / f"out.{ending}") == [web.url(path) for path in paths]


def test_seeds_may_be_piped_in(web, cli):
    web.routes["/"] = html("Home")
    assert cli("crawl", "--seeds", "-", "--delay", 0, input=f"url\n{web.url()}\n").returncode == 0
    assert web.paths == ["/"]


@pytest.mark.parametrize(
    "content",
    [
        "127.0.1.1\tmy-pc\nfe80::1%lo0 localhost\n0.0.0.0\tbad.test\tworse.test#why\n",
        "[Adblock Plus 2.0]\n! filters\n||bad.test^\n.worse.test ! why\n",
        'Blocked\nreason;Domain\n"ads\nand more";bad.test\nseen at good.test;*.worse.test\n',
        "bad.test, worse.test",
        "link,host\nhttps://good.test/1,bad.test\nhttps://good.test/2,worse.test",
    ],
)
def test_a_blocklist_may_be_a_table_or_a_filter_list(saved, content):
    assert read_blocklist(saved(content)).hosts == {"bad.test", "worse.test"}


def test_a_blocklist_does_not_guess_between_a_host_and_a_url(saved):
    with pytest.raises(UsageError, match=r"line 1.*several columns"):
        read_blocklist(saved("bad.test,https://good.test/1\nworse.test,https://good.test/2"))
