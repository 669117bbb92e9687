"""Extract the text, links and metadata of a PDF. Runs in the subprocess of `process`."""

import ctypes
from collections.abc import Iterator
from contextlib import closing

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from salticid.core.errors import UnreadableError
from salticid.core.page import Link
from salticid.core.url import web_url
from salticid.page.dates import iso_date
from salticid.page.layout import squeeze
from salticid.page.links import MAX_LINKS, MAX_TEXT
from salticid.page.plain import PlainMetadata, PlainSource, tidy

MAX_PAGES = 1000
MAX_CHARACTERS = 5_000_000
MAX_PAGE_OBJECTS = 200_000
# Finding a link's text is a pass over its page. Past this many steps, links go without.
_MAX_LINK_STEPS = 20_000_000


def read_pdf(body: bytes, url: str) -> PlainSource:
    try:
        with closing(pdfium.PdfDocument(body)) as pdf:
            return _read(pdf, url)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise UnreadableError("the PDF is encrypted and needs a password") from error
        raise UnreadableError("the PDF is damaged or cut short") from error


def _read(pdf: pdfium.PdfDocument, url: str) -> PlainSource:
    texts: list[str] = []
    links: list[Link] = []
    room, steps = MAX_CHARACTERS, 0
    for index in range(min(len(pdf), MAX_PAGES)):
        with closing(pdf[index]) as page, closing(_characters(page)) as characters:
            texts.append(tidy(characters.get_text_range())[:room])
            for reference, area in _annotations(pdf, page):
                if len(links) < MAX_LINKS and (address := web_url(url, reference)):
                    steps += characters.count_chars()
                    text = _text_in(characters, area) if steps <= _MAX_LINK_STEPS else ""
                    links.append(Link(address, text))
        room -= len(texts[-1])
        if not room:
            break
    metadata = PlainMetadata(
        title=_field(pdf, "Title"),
        description=_field(pdf, "Subject") or None,
        author=_field(pdf, "Author") or None,
        published=iso_date(_field(pdf, "CreationDate").removeprefix("D:")[: len("20210304")]),
    )
    return PlainSource("\n\n".join(filter(None, texts)), metadata, links)


def _characters(page: pdfium.PdfPage) -> pdfium.PdfTextPage:
    if raw.FPDFPage_CountObjects(page) > MAX_PAGE_OBJECTS:
        raise UnreadableError(f"a page of the PDF draws more than {MAX_PAGE_OBJECTS:,} objects")
    return page.get_textpage()


def _text_in(characters: pdfium.PdfTextPage, area: raw.FS_RECTF) -> str:
    text = characters.get_text_bounded(area.left, area.bottom, area.right, area.top)
    return squeeze(tidy(text[: 10 * MAX_TEXT]))[:MAX_TEXT]


def _field(pdf: pdfium.PdfDocument, name: str) -> str:
    try:
        return squeeze(tidy(pdf.get_metadata_value(name)))
    except UnicodeDecodeError:
        return ""


def _annotations(
    pdf: pdfium.PdfDocument, page: pdfium.PdfPage
) -> Iterator[tuple[str, raw.FS_RECTF]]:
    """Each link's address, and the area that it covers."""
    position, link = ctypes.c_int(0), raw.FPDF_LINK()
    while raw.FPDFLink_Enumerate(page, position, ctypes.byref(link)):
        action = raw.FPDFLink_GetAction(link)
        if action and (size := raw.FPDFAction_GetURIPath(pdf, action, None, 0)) > 1:
            address, area = ctypes.create_string_buffer(size), raw.FS_RECTF()
            raw.FPDFAction_GetURIPath(pdf, action, address, size)
            raw.FPDFLink_GetAnnotRect(link, area)
            yield address.value.decode(errors="replace"), area
