"""Decode a page as browsers do: by its byte order mark, header or declaration, or by a guess."""

import codecs
import re
from itertools import chain

import webencodings

_CODECS_BY_BOM = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
BYTE_ORDER_MARKS = tuple(_CODECS_BY_BOM)
# Browsers look at 1,024 bytes first, but start again when they meet a later declaration.
_DECLARATION_BYTES = 65_536
_CHARSET = re.compile(r"charset\s*+=[\s\"']*+([\w:.-]+)", re.IGNORECASE)
_META = re.compile(r"<!--.*?(?:-->|\Z)|<meta[\s/]([^<>]*+)", re.IGNORECASE | re.DOTALL)
_IS_DECLARATION = re.compile(r"[\s/]*+charset|.*http-equiv", re.IGNORECASE | re.DOTALL)
_XML_DECLARATION = re.compile(r"\s*+<\?xml[^>]{0,100}?encoding\s*+=[\s\"']*+([\w:.-]+)")
_MIXING_WITH_ASCII = "cp1250 cp1252 cp1254 cp1257 iso8859-2 gb18030 big5hkscs cp932 euc-jp cp949"
_OTHER_ALPHABETS = "cp1251 koi8-r cp1253 iso8859-7 cp1255 cp1256 cp874"
_WORD_WITHOUT_ASCII = re.compile(rb"[\x80-\xff]{4}")
_LEAST_CONFIDENCE = 0.04
_GUESS_BYTES = 16_384
_NOT_ASCII = re.compile(rb"[\x80-\xff]")


def to_utf8(body: bytes, content_type: str = "", *, is_markup: bool = True) -> bytes:
    """The body in UTF-8, without a byte order mark. Invalid bytes in a UTF-8 body are kept."""
    return transcode(body, content_type, is_markup=is_markup)[0]


def transcode(body: bytes, content_type: str, *, is_markup: bool) -> tuple[bytes, str]:
    """Like `to_utf8`, with the codec in which a browser would send the page's links and forms."""
    bom = next(filter(body.startswith, _CODECS_BY_BOM), b"")
    body = body.removeprefix(bom)
    label = _CHARSET.search(content_type)
    codec = codecs.lookup(_CODECS_BY_BOM[bom]) if bom else label and _codec(label[1])
    if codec is None and is_markup:
        codec = _declared(body[:_DECLARATION_BYTES].decode("latin-1"))
    codec = codec or codecs.lookup(_guess(body))
    text = body if codec.name == "utf-8" else codec.decode(body, "replace")[0].encode()
    return text, _for_sending(codec)


def accepted_codec(accept_charset: str) -> str | None:
    """The first known encoding in a form's `accept-charset`."""
    codec = next(filter(None, map(_codec, accept_charset.replace(",", " ").split())), None)
    return codec and _for_sending(codec)


def _for_sending(codec: codecs.CodecInfo) -> str:
    return "utf-8" if codec.name.startswith(("utf-16", "x-user")) else codec.name


def _codec(label: str) -> codecs.CodecInfo | None:
    encoding = webencodings.lookup(label)
    if encoding is None or encoding.name == "replacement":
        return None
    # Pages labelled GB2312 or GBK use the whole of GB18030.
    return codecs.lookup("gb18030") if encoding.name == "gbk" else encoding.codec_info


def _declared(start: str) -> codecs.CodecInfo | None:
    metas = (meta[1] for meta in _META.finditer(start) if meta[1])
    labels = (_CHARSET.search(meta) for meta in metas if _IS_DECLARATION.match(meta))
    for label in chain(labels, [_XML_DECLARATION.match(start)]):
        if label and (codec := _codec(label[1])):
            # A declaration that could be read as ASCII cannot be right about UTF-16.
            return codecs.lookup("utf-8") if codec.name.startswith("utf-16") else codec
    return None


def _guess(body: bytes) -> str:
    if body.isascii():
        return "iso2022_jp_ext" if b"\x1b$B" in body else "utf-8"
    text = body.decode(errors="replace")
    errors = text.count("\ufffd")
    # Other encodings seldom make valid UTF-8 by chance, so a few stray bytes are forgiven.
    if not errors or 5 * errors < len(text) - len(text.encode("ascii", "ignore")):
        return "utf-8"
    import chardet

    first = _NOT_ASCII.search(body)
    start = max(0, first.start() - 200) if first else 0
    sample = body[start : start + _GUESS_BYTES]
    candidates = _MIXING_WITH_ASCII.split()
    if _WORD_WITHOUT_ASCII.search(sample):
        candidates += _OTHER_ALPHABETS.split()
    guess = chardet.detect(sample, include_encodings=candidates)
    name = guess["encoding"] if guess["confidence"] >= _LEAST_CONFIDENCE else None
    return name or "cp1252"
