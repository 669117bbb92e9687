"""Telling text from other media, by URL before a request and by content type after it."""

from salticid.core import limits
from salticid.core.fetch import Purpose

_IMAGES = "apng avif bmp eps gif heic ico jpe jpeg jpg png psd svg tif tiff webp xbm xpm"
_SOUND = "aac aif aiff au flac m4a mid midi mp3 oga ogg opus wav wma"
_VIDEO = "3gp avi flv m4v mkv mov mp4 mpeg mpg ogv qt swf webm wmv"
_ARCHIVES = "7z bz2 cab gz hqx iso rar tar tgz xz z zip zst"
_PROGRAMS = "apk bin deb dll dmg exe jar msi rpm wasm whl"
_OFFICE = "doc docx dvi epub odp ods odt ppt pptx ps rtf xls xlsx"
_ASSETS = "css eot otf ttf woff woff2"
_NOT_TEXT = frozenset(
    " ".join([_IMAGES, _SOUND, _VIDEO, _ARCHIVES, _PROGRAMS, _OFFICE, _ASSETS]).split()
)

_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_PDF = "application/pdf"
_READABLE = frozenset(
    {"text/html", "application/xhtml+xml", "text/plain", "text/markdown", _PDF, "application/x-pdf"}
)
_UNDECLARED = frozenset({"", "application/octet-stream", "binary/octet-stream", "unknown/unknown"})


def names_other_media(url: str) -> bool:
    """Whether the URL's file ending shows that it is not a page."""
    path = url.partition("?")[0].split("/", 3)[3]
    _, dot, ending = path.rpartition(".")
    return bool(dot) and ending.lower() in _NOT_TEXT


def media_type(content_type: str | None) -> str:
    return (content_type or "").partition(";")[0].strip().lower()


def may_be_readable(media: str) -> bool:
    return media in _READABLE or media in _UNDECLARED


def is_xml(media: str) -> bool:
    return media.endswith(("/xml", "+xml"))


def is_pdf(media: str, start: bytes) -> bool:
    return media == _PDF or start.startswith(b"%PDF-")


def body_cap(purpose: Purpose, media: str, start: bytes) -> int:
    if purpose == "robots":
        return limits.ROBOTS_BYTES
    if purpose in ("sitemap", "file") or is_pdf(media, start):
        return limits.DOCUMENT_BYTES
    return limits.PAGE_BYTES


def is_binary(media: str, start: bytes) -> bool:
    """Whether a body of no declared type shows by its first bytes that it cannot be read."""
    is_utf16 = start.startswith(_UTF16_MARKS)
    return media in _UNDECLARED and b"\0" in start[:512] and not (is_utf16 or is_pdf(media, start))
