"""An export that fails, is stopped or loses its reader."""

import errno
import os
import subprocess
import sys

import pytest
from loopback import html

import salticid
from salticid.export.base import MarkdownDocument
from salticid.export.output import opened
from salticid.export.writer import write_folder


@pytest.mark.parametrize("name", ["out.csv", "link.csv"])
@pytest.mark.parametrize(
    ("fault", "raised"),
    [
        (KeyboardInterrupt(), KeyboardInterrupt),
        (OSError(errno.ENOSPC, "No space left"), salticid.SalticidError),
    ],
)
def test_half_an_export_never_replaces_a_whole_one(tmp_path, name, fault, raised):
    (tmp_path / "out.csv").write_text("earlier")
    (tmp_path / "link.csv").symlink_to("out.csv")
    with pytest.raises(raised), opened(tmp_path / name) as file:
        file.write(b"half")
        raise fault
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier", "earlier"]


def test_a_replaced_file_keeps_its_mode_and_its_links(tmp_path):
    (tmp_path / "out").touch(0o600)
    mode = (tmp_path / "out").stat().st_mode
    (tmp_path / "link").symlink_to("out")
    with opened(tmp_path / "link") as file:
        file.write(b"new")
    assert ((tmp_path / "out").read_text(), (tmp_path / "out").stat().st_mode) == ("new", mode)


def test_a_folder_changes_only_when_all_is_written(tmp_path, caplog):
    def interrupted():
        yield MarkdownDocument("Tern", "half")
        raise KeyboardInterrupt

    write_folder(iter([MarkdownDocument("Tern", "earlier")]), tmp_path)
    with pytest.raises(KeyboardInterrupt):
        write_folder(interrupted(), tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
    write_folder(iter([MarkdownDocument("Gull", "later")]), tmp_path)
    assert "still holds 1 file of an earlier export" in caplog.text


def test_an_ending_that_promises_another_format_is_refused(web, collection, crawl, tmp_path):
    web.routes["/"] = html("Home")
    crawl()
    with pytest.raises(salticid.UsageError, match=r"name a \.csv"):
        collection.export("pages", tmp_path / "pages.xlsx")


@pytest.mark.parametrize("format", ["jsonl", "parquet"])
def test_a_closed_pipe_is_quiet(web, crawl, tmp_path, format):
    web.routes["/"] = html("Home")
    crawl()
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "salticid", "export", "pages", "--format", format]
    with os.fdopen(writer, "wb") as pipe:
        done = subprocess.run(
            command, cwd=tmp_path, stdout=pipe, stderr=subprocess.PIPE, timeout=120
        )
    assert done.stderr == b""
