"""`add`: folders of HTML, PDF and text."""

import os

import pytest
from importing.checks import archived, titles
from loopback import html, prose
from page.test_formats import pdf
from search.corpus import names

import salticid
from salticid.core.errors import UsageError
from salticid.core.limits import PAGE_BYTES


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "my papers"
    (folder / "inner" / ".git").mkdir(parents=True)
    (folder / "kelp é.HTML").write_text(html("Kelp"))
    (folder / "inner" / "terns.pdf").write_bytes(pdf())
    (folder / "inner" / "notes.txt").write_text("Café notes\r\nOn otters.", encoding="utf-16")
    (folder / "inner" / ".git" / "hidden.txt").write_text("Hidden")
    (folder / "photo.png").write_bytes(b"\x89PNG\0\0\0")
    return folder


def test_a_folder_of_html_pdf_and_text(collection, folder):
    (folder / "broken.pdf").write_bytes(pdf()[:60])
    (folder / "loop").symlink_to(folder)
    os.mkfifo(folder / "pipe.txt")
    done = collection.add(folder)
    assert (done.pages, done.failed) == (3, 1)
    assert "broken.pdf" in done.notes[0]
    assert titles(collection) == ["Café notes", "Kelp", "Terns"]
    assert collection.search("kelp")[0].url == (folder / "kelp é.HTML").as_uri()
    assert names(collection.search("kind:pdf")) == ["terns.pdf"]
    assert ("resource", pdf()) in archived(collection)
    assert collection.status()["stop_reason"] == "finished"


def test_adding_again_takes_up_only_what_changed(collection, folder):
    collection.add(folder)
    assert collection.add([folder, folder]).pages == 0
    (folder / "kelp é.HTML").write_text(html("Wrack"))
    assert collection.add(folder).pages == 1
    assert titles(collection) == ["Café notes", "Terns", "Wrack"]
    assert len(archived(collection)) == 4


def test_our_own_warc_can_be_imported(collection, folder, tmp_path):
    collection.add(folder)
    copy = salticid.Collection(tmp_path / "copy")
    copy.add(collection.path)
    assert titles(copy) == titles(collection)


def test_a_path_with_nothing_to_import_makes_no_collection(collection, tmp_path):
    with pytest.raises(UsageError, match="no file or folder"):
        collection.add(tmp_path / "missing")
    with pytest.raises(UsageError, match="no page, document or WARC"):
        collection.add(tmp_path)
    assert not collection.path.exists()


def test_imports_are_judged_by_the_collections_topic(collection, web, folder):
    web.routes["/"] = html("Gulls", f"Gulls and terns are sea birds. {prose(1, 5)}")
    collection.crawl(web.url(), topic="sea birds", delay=0)
    collection.add(folder)
    relevance = {page["title"]: page["relevance"] for page in collection.records()}
    assert relevance["Terns"] > relevance["Café notes"]


def test_a_page_reads_the_same_however_it_was_saved(collection, tmp_path):
    text = "Die Küstenseeschwalbe fliegt über größere Strecken als jeder andere Vögel."
    encodings = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
    forms = {
        "txt": f"Möwe\r\n{text}",
        "html": html("Möwe", text),
        "utf8.html": html("Möwe", text, head='<meta charset="utf-8">'),
        "latin.html": html("Möwe", text, head='<meta charset="iso-8859-1">'),
    }
    for encoding in encodings:
        for ending, content in forms.items():
            (tmp_path / f"{encoding}.{ending}").write_bytes(content.encode(encoding))
    assert collection.add(tmp_path).pages == len(encodings) * len(forms)
    for page in collection.records():
        assert (page["title"], page["text"].splitlines()[-1]) == ("Möwe", text), page["url"]


@pytest.mark.skipif(os.name != "posix", reason="Windows allows none of these names")
def test_odd_names_stay_apart_and_a_mirror_needs_no_endings(collection, tmp_path, caplog):
    odd = ["a#1.html", "a#2.html", "show.php?id=1", "show.php?id=2", "%41.html", "A.html"]
    odd += ["two\nlines.html", "about", os.fsdecode(b"caf\xe9.html"), "é" * 120 + ".htm"]
    for number, name in enumerate(odd):
        (tmp_path / name).write_text(html(f"Page {number}"))
    (tmp_path / "letter.zip").write_bytes(b"PK")
    assert collection.add(tmp_path).pages == len(odd)
    urls = {page["url"] for page in collection.records()}
    assert urls == {(tmp_path / name).as_uri() for name in odd}
    assert "Passed over 1 file of other kinds, such as .zip" in caplog.text
    assert collection.export("pages", tmp_path / "out", format="markdown") == len(odd)


def test_files_that_cannot_be_read_are_named_and_stop_nothing(collection, folder):
    (folder / "itself.html").symlink_to("itself.html")
    (folder / "nowhere.html").symlink_to("missing")
    (folder / "huge.txt").write_bytes(b"word " * (PAGE_BYTES // 5 + 1))
    done = collection.add(folder)
    assert (done.pages, done.failed) == (3, 3)
    huge, itself, nowhere = done.notes
    assert "huge.txt: over" in huge
    assert "itself.html: Too many levels" in itself
    assert "nowhere.html: No such file" in nowhere
