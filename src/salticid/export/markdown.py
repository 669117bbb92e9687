"""Escape crawled text for Markdown, and write documents to one stream or to a folder."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote

from salticid.core.text import counted, one_line, printable
from salticid.export.base import MarkdownDocument
from salticid.export.output import opened_folder

_MARKUP = re.compile(r"[\\`*_\[\]<>|~]|&(?=#?\w+;)|^[#+=-]")
_NAME_LENGTH = 60


def escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text))


def link(text: str, url: str) -> str:
    return f"[{escaped(text)}]({quote(url, safe='%/:?#@!$&*+,;=~')})"


def write_stream(documents: Iterator[MarkdownDocument], file: BinaryIO) -> None:
    for number, document in enumerate(documents):
        file.write(b"\n---\n\n" if number else b"")
        file.write(printable(document.markdown).encode())


def write_folder(documents: Iterator[MarkdownDocument], folder: Path) -> None:
    """Write one file for each document. Other files stay, since they may be the user's own."""
    with opened_folder(folder) as draft:
        earlier = {path.name for path in folder.glob("[0-9][0-9][0-9][0-9][0-9]*-*.md")}
        for number, document in enumerate(documents, 1):
            words = "-".join(re.findall(r"\w+", document.title.lower()))[:_NAME_LENGTH]
            name = f"{number:05}-{words or 'untitled'}.md"
            (draft / name).write_bytes(printable(document.markdown).encode())
            earlier.discard(name)
    if earlier:
        left = counted(len(earlier), "file")
        logging.getLogger("salticid").warning(f"{folder} still holds {left} of an earlier export.")


def paragraphs(text: str) -> str:
    """Escape text, and keep its paragraphs and line breaks (two spaces end a line)."""
    return "\n\n".join(
        "  \n".join(map(escaped, paragraph.splitlines())) for paragraph in text.split("\n\n")
    )
