"""Pitfalls in what a page, a form or an archive holds."""

import codecs
from urllib.parse import parse_qs

import pytest
from crawlers.databases.apps import Selects, car_ids, frame, listings
from loopback import Reply, html

RUSSIAN = "Альбатрос живёт над южным океаном и почти не машет крыльями."
CHINESE = "信天翁是一种大型海鸟，生活在南方的海洋上。"


def test_charset_by_mark_then_header_then_page_then_guess(web, crawl, stored):
    def page(text, codec, header=None, meta=None, mark=b""):
        markup = f"<meta charset={meta}><p>{text}" if meta else f"<p>{text}"
        content_type = f"text/html; charset={header}" if header else "text/html"
        return Reply(mark + markup.encode(codec), content_type=content_type), text

    pages = {
        "/mark": page(RUSSIAN, "utf-8", "koi8-r", "cp1251", codecs.BOM_UTF8),
        "/wide-mark": page(RUSSIAN, "utf-16-be", "utf-8", mark=codecs.BOM_UTF16_BE),
        "/header": page(RUSSIAN, "koi8-r", "KOI8-R", "cp1251"),
        "/page": page(RUSSIAN, "koi8-r", meta="koi8-r"),
        "/unknown-header": page(RUSSIAN, "koi8-r", "none", "koi8-r"),
        "/guess": page(CHINESE, "gbk"),
        # To a browser, these labels name larger sets than they did when they were coined.
        "/gb2312": page(f"{CHINESE}镕𠀀", "gb18030", "GB2312"),
        "/latin1": page("“€5” for a café crème", "cp1252", meta="iso-8859-1"),
    }
    web.routes = {path: reply for path, (reply, _) in pages.items()}
    web.routes["/"] = html("Home", "Home", pages)
    crawl()
    texts = {path: page["text"] for path, page in stored().items() if path != "/"}
    assert texts == {path: text for path, (_, text) in pages.items()}


def test_a_word_is_found_inside_chinese_or_japanese_text(web, crawl, collection):
    texts = {
        "/zh": CHINESE,
        "/ja": "アホウドリは南の島で子育てをする大きな鳥です。",
        "/mixed": "我们用Python记录了海上的飞鸟。",
        "/th": "นกอัลบาทรอสอาศัยอยู่ในมหาสมุทรทางใต้",
    }
    web.routes = {path: html("", text) for path, text in texts.items()}
    web.routes["/"] = html("Home", links=texts)
    crawl()
    words = {"海鸟": "/zh", "子育て": "/ja", "アホウドリ": "/ja", "島": "/ja", "python": "/mixed"}
    for word, path in (words | {"มหาสมุทร": "/th"}).items():
        assert [hit.url for hit in collection.search(word)] == [web.url(path)], word


@pytest.mark.parametrize(
    "action", ['action=""', "", 'action="#results"', 'action="/find?old=1&amp;make=Saab"']
)
def test_a_get_forms_fields_replace_the_query_of_its_action(web, collection, action):
    app = Selects(listings(30), cap=None)
    form = app.form().replace('action="/find"', action)
    web.routes["/find?old=1"] = frame(app.title, form)
    web.fallback = app
    collection.forms(web.url("/find?old=1"), harvest=True, delay=0, max_pages=40)
    assert len(set(car_ids(collection.records("records")))) == 30
    queries = [parse_qs(path.partition("?")[2]) for path in web.paths if "sort=" in path]
    assert queries
    assert not any("old" in query or "Saab" in query.get("make", []) for query in queries)


def test_a_cut_warc_keeps_its_whole_records_and_reports_the_cut(web, crawl, collection, cli):
    web.routes = {"/": html("Home", links=["/a"]), "/a": html("A", links=["/b"]), "/b": html("B")}
    crawl()
    (archive,) = collection.path.glob("warc/*")
    cut = collection.path.with_name("cut.warc.gz")
    cut.write_bytes(archive.read_bytes()[:-100])
    done = cli("add", cut, "-c", "imported")
    assert (done.returncode, "cut short" in done.stderr) == (0, True)
    imported = type(collection)(cut.with_name("imported"))
    assert [page["title"] for page in imported.records()] == ["Home", "A"]
