"""Telling text from other media, by URL before a request and by content type after it."""

import re
from functools import lru_cache

from salticid.core import limits
from salticid.core.fetch import Purpose

# Endings that also end domains and names (.au, .ps, .z) are left to the content type.
_IMAGES = "apng avif bmp eps gif heic ico jpe jpeg jpg png psd svg tif tiff webp xbm xpm"
_SOUND = "aac aif aiff flac m4a mid midi mp3 oga ogg opus wav wma"
_VIDEO = "3gp avi flv m4v mkv mov mp4 mpeg mpg ogv swf webm wmv"
_ARCHIVES = "7z bz2 gz hqx iso rar tar tgz xz zip zst"
_PROGRAMS = "apk bin deb dll dmg exe jar msi rpm wasm whl"
_ASSETS = "css dvi eot otf ttf woff woff2"
_NOT_TEXT = frozenset(" ".join([_IMAGES, _SOUND, _VIDEO, _ARCHIVES, _PROGRAMS, _ASSETS]).split())

_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_PDF = "application/pdf"
_READABLE = frozenset(
    {"text/html", "application/xhtml+xml", "text/plain", "text/markdown", _PDF, "application/x-pdf"}
)
_OFFICE = re.compile(
    r"application/(?:msword|rtf|epub\+zip|vnd\.ms-(?:excel|powerpoint|word).*"
    r"|vnd\.openxmlformats-officedocument\..+"
    r"|vnd\.oasis\.opendocument\.(?:text|spreadsheet|presentation))|text/rtf"
)
_MHTML = frozenset({"multipart/related", "application/x-mimearchive", "message/rfc822"})
_STARTS_LIKE_MHTML = re.compile(
    rb"^content-type:\s*multipart/related", re.IGNORECASE | re.MULTILINE
)
_ZIP, _OLE, _RTF = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf"
_ZIPPED_OFFICE = re.compile(
    rb"\[Content_Types\]\.xml|_rels/|docProps/|word/|xl/|ppt/|mimetype.{0,64}?application/",
    re.DOTALL,
)
_UNDECLARED = frozenset({"", "application/octet-stream"})
_TYPE = re.compile(r"""(?:^|,)[\s"']*([\w.+-]+/[\w.+-]+)""")
_PARAMETER_IN_QUOTES = re.compile(r'="[^"]*"')
_SAYS_NOTHING = re.compile(r"unknown|octet-?stream|[/-](?:download|binary)$")
# An article may be named Cmd.exe. With a colon, it only describes a file.
_WIKI_ARTICLE = re.compile(r"wiki/(?!.*%3[Aa])[^/:]+")


def names_other_media(url: str) -> bool:
    """Whether the URL's file ending shows that it is not a page."""
    path = url.partition("?")[0].split("/", 3)[3]
    _, dot, ending = path.rpartition(".")
    return bool(dot) and ending.lower() in _NOT_TEXT and not _WIKI_ARTICLE.fullmatch(path)


@lru_cache(maxsize=256)
def media_type(content_type: str | None) -> str:
    """As browsers read it: the last valid type. Empty if it leaves the bytes to decide."""
    named = _TYPE.findall(_PARAMETER_IN_QUOTES.sub("", content_type or "").lower())
    if not named or (named[-1] not in _UNDECLARED and _SAYS_NOTHING.search(named[-1])):
        return ""
    return str(named[-1])


def may_be_readable(media: str) -> bool:
    return media in _READABLE or media in _UNDECLARED or names_document(media)


def names_document(media: str) -> bool:
    return media == _PDF or media in _MHTML or _OFFICE.fullmatch(media) is not None


def is_office(media: str, start: bytes) -> bool:
    """By its bytes too, since many a "spreadsheet" is HTML or CSV."""
    if start.startswith(_ZIP):
        return bool(_OFFICE.fullmatch(media) or _ZIPPED_OFFICE.search(start[:1024]))
    return start.startswith((_OLE, _RTF))


def is_mhtml(media: str, start: bytes) -> bool:
    opens_with_header = re.match(rb"(?:\xef\xbb\xbf)?\s*[\w-]+:", start) is not None
    return media == "multipart/related" or bool(
        opens_with_header and _STARTS_LIKE_MHTML.search(start[:1024])
    )


def is_document(media: str, start: bytes) -> bool:
    """Whether it is a PDF, an office file or a saved page, which may be large and slow to read."""
    return is_pdf(media, start) or is_office(media, start) or is_mhtml(media, start)


def is_xml(media: str) -> bool:
    return media.endswith(("/xml", "+xml"))


def is_pdf(media: str, start: bytes) -> bool:
    return media == _PDF or start.startswith(b"%PDF-")


def body_cap(purpose: Purpose, media: str, start: bytes) -> int:
    if purpose == "robots":
        return limits.ROBOTS_BYTES
    if purpose in ("sitemap", "file") or is_document(media, start):
        return limits.DOCUMENT_BYTES
    return limits.PAGE_BYTES


def is_binary(media: str, start: bytes) -> bool:
    """Whether a body of no declared type shows by its first bytes that it cannot be read."""
    is_utf16 = start.startswith(_UTF16_MARKS)
    has_nul = b"\0" in start[:512] and not is_utf16
    return media in _UNDECLARED and has_nul and not is_document(media, start)
