"""Reading the cookies that a browser, an extension or a tool has exported.

No error repeats anything from the file, since any part of it may be a secret.
"""

import csv
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from http.cookiejar import Cookie
from pathlib import Path
from typing import Any

from salticid.core.errors import UsageError
from salticid.core.files import is_json, read_json_values, read_user_text
from salticid.core.url import host_name, web_url

_REMEDY = "export the browser's cookies again, as cookies.txt or JSON"
_HTTP_ONLY = re.compile(r'^("?)#HttpOnly_', re.IGNORECASE)
_IGNORED_LINE = re.compile(r'[\s,;"]*+|"?#.*|```\w*')
_ROW_START = re.compile(r'[^\s,;]++ *+([\t,; ]?)[ "]*+(?:true|false|[01])\b', re.IGNORECASE)
_HEADING = re.compile(r"[^/=]*|[^\t]*\d/\d[^\t]*\t*")
_UNSENDABLE = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")
_FLAGS = {"true": True, "1": True, "false": False, "0": False}
_YEAR_5000 = 1e11
_FROM_1601 = 11_644_473_600  # seconds until 1970
# Other names for the fields, mostly Cookie Quick Manager's.
_SYNONYMS = {
    "name raw": "name",
    "content raw": "value",
    "host raw": "domain",
    "path raw": "path",
    "send for raw": "secure",
    "this domain only raw": "hostonly",
    "expires raw": "expiry",
    "expirationdate": "expiry",
}


class _BadCookieError(Exception):
    """One cookie is malformed. The message says how."""


def read_cookies(path: Path) -> list[Cookie]:
    text = read_user_text(path)
    cookies = list(_from_json(text, path) if is_json(text) else _from_lines(text, path))
    if not cookies:
        raise UsageError(f"{path} holds no cookies; {_REMEDY}")
    return cookies


def _from_lines(text: str, path: Path) -> Iterator[Cookie]:
    """Netscape's cookies.txt.

    `MozillaCookieJar` needs the title line and exact tabs, and its errors quote the secret.
    """
    is_head = True
    for number, raw in enumerate(text.split("\n"), 1):
        line = _HTTP_ONLY.sub(r"\1", raw.lstrip().rstrip(" "))
        start = _ROW_START.match(line)
        if _IGNORED_LINE.fullmatch(line) or (is_head and not start and _HEADING.fullmatch(line)):
            continue
        is_head = False
        try:
            yield _from_line(line, start[1] if start else "\t")
        except _BadCookieError as error:
            raise UsageError(f"{path}, line {number}: {error}; {_REMEDY}") from None


def _fields(line: str, delimiter: str) -> list[str]:
    """Quotes belong to a value, unless a spreadsheet has put them there."""
    if not delimiter:
        return line.split(maxsplit=6)
    if delimiter == "\t" and not (line.startswith('"') or '""' in line.removesuffix('\t""')):
        return line.split("\t")
    return next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter))


def _from_line(line: str, delimiter: str) -> Cookie:
    fields = [field.strip() for field in _fields(line, delimiter)]
    if len(fields) < 6 or any(fields[7:]):
        raise _BadCookieError(
            "a cookie has seven fields (domain, subdomains, path, secure, expiry, name, value), "
            f"and this has {len(fields)}"
        )
    domain, subdomains, path, secure, expiry, name, value, *_ = *fields, ""
    return _cookie(domain, _flag(subdomains), path, _flag(secure), expiry, name, value)


def _from_json(text: str, path: Path) -> Iterator[Cookie]:
    documents = list(read_json_values(text, str(path), _REMEDY))
    try:
        entries = [entry for document in documents for entry in _entries(document)]
    except (ValueError, TypeError, KeyError):
        raise UsageError(f"{path} is JSON, but no list of cookies; {_REMEDY}") from None
    for number, entry in enumerate(entries, 1):
        try:
            yield _from_entry(entry)
        except _BadCookieError as error:
            raise UsageError(f"{path}, cookie {number}: {error}; {_REMEDY}") from None


def _entries(document: Any) -> list[Any]:
    if isinstance(document, list):
        return document
    if "log" not in document:
        return list(document["cookies"]) if "cookies" in document else [document]
    # A HAR file need not give a cookie's domain, so it goes only where it went before.
    return [
        {"domain": exchange["request"]["url"]} | {key: cookie[key] for key in cookie if cookie[key]}
        for exchange in document["log"]["entries"]
        for side in ("request", "response")
        for cookie in dict(exchange.get(side, {})).get("cookies", ())
    ]


def _from_entry(entry: Any) -> Cookie:
    pairs = entry.items() if isinstance(entry, dict) else ()
    given = {_SYNONYMS.get(key.lower(), key.lower()): value for key, value in pairs}
    texts = {key: str(value).strip(" ") for key, value in given.items() if value is not None}
    domain = texts.get("domain") or texts.get("url")
    if not domain or "name" not in texts:
        raise _BadCookieError("it needs a name and a domain")
    has_dot = domain.rpartition("://")[2].startswith(".")
    return _cookie(
        domain,
        not _flag(texts["hostonly"]) if "hostonly" in texts else has_dot,
        texts.get("path", "/"),
        _flag(texts.get("secure", str(domain.startswith("https:")))),
        "" if given.get("session") is True else texts.get("expiry", texts.get("expires", "")),
        texts["name"],
        texts.get("value", ""),
    )


def _cookie(
    domain: str, for_subdomains: bool, path: str, secure: bool, expiry: str, name: str, value: str
) -> Cookie:
    url = web_url("about:blank", f"http://{domain.split('://', 1)[-1].lstrip('.')}")
    if url is None:
        raise _BadCookieError("its domain is no host name")
    if _UNSENDABLE.search(name + value):
        raise _BadCookieError("it holds a control character")
    return Cookie(
        version=0,
        name=name,
        value=value,
        port=None,
        port_specified=False,
        domain=("." if for_subdomains else "") + host_name(url),
        domain_specified=for_subdomains,
        domain_initial_dot=for_subdomains,
        path=path or "/",
        path_specified=True,
        secure=secure,
        expires=_expiry(expiry),
        discard=False,
        comment=None,
        comment_url=None,
        rest={},
    )


def _flag(text: str) -> bool:
    if text.lower() not in _FLAGS:
        raise _BadCookieError("TRUE or FALSE is missing where it belongs")
    return _FLAGS[text.lower()]


def _expiry(text: str) -> int | None:
    """Unix time, or None for a cookie that lasts as long as the session."""
    try:
        if re.match(r"\d{4}-", text):
            moment = datetime.fromisoformat(text)
            return max(0, int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())) or None
        seconds = int(float(text.replace(",", ".") or 0))
    except (ValueError, OverflowError):
        raise _BadCookieError("its expiry is no number of seconds") from None
    if seconds > _YEAR_5000 * 100_000:  # Chrome counts microseconds since 1601
        return seconds // 1_000_000 - _FROM_1601
    return seconds // 1000 if seconds > _YEAR_5000 else max(0, seconds) or None
