"""The archive as one WACZ file (version 1.1.1), which ReplayWeb.page opens."""

import gzip
import json
import re
import zipfile
from collections.abc import Iterable, Iterator
from hashlib import sha256
from itertools import chain
from typing import BinaryIO
from urllib.parse import urlsplit

from salticid.core.text import json_line, timestamp
from salticid.core.url import url_key
from salticid.core.version import __version__
from salticid.core.warc import form_data_of, info_record, parse_response, record_fields
from salticid.net import media
from salticid.store.folder import Store
from salticid.store.pages import PageFilter

_WARC = "data.warc.gz"
_LINES_IN_A_BLOCK = 1000
_DATE = (1980, 1, 1, 0, 0, 0)


def write_wacz(store: Store, wanted: PageFilter, file: BinaryIO) -> int:
    """Every capture of the wanted pages; with no filter, every response. Returns the pages."""
    pages = [
        {"id": str(page.id), "url": page.url, "ts": page.fetched_at, "title": page.title}
        for page in store.pages.rows(wanted)
    ]
    keys = None if wanted == PageFilter() else {url_key(page["url"]) for page in pages}
    heading = {"format": "json-pages-1.0", "id": "pages", "title": "All Pages"}
    index: list[str] = []
    with zipfile.ZipFile(file, "w") as package:
        resources = [_add(package, f"archive/{_WARC}", _records(store, keys, index))]
        blocks, directory = _packed_index(sorted(index))
        listed = (f"{json_line(page)}\n".encode(errors="replace") for page in [heading, *pages])
        resources += [
            _add(package, "indexes/index.cdx.gz", blocks),
            _add(package, "indexes/index.idx", directory),
            _add(package, "pages/pages.jsonl", listed),
        ]
        description = {
            "profile": "data-package",
            "wacz_version": "1.1.1",
            "title": store.folder.resolve().name,
            "created": timestamp(),
            "software": f"salticid {__version__}",
            "resources": resources,
        }
        own = _add(package, "datapackage.json", [json.dumps(description).encode()])
        digest = {"path": own["path"], "hash": own["hash"]}
        _add(package, "datapackage-digest.json", [json.dumps(digest).encode()])
    return len(pages)


def _add(package: zipfile.ZipFile, path: str, parts: Iterable[bytes]) -> dict[str, object]:
    """Unpacked, since a reader seeks in it."""
    hashed, size = sha256(), 0
    with package.open(zipfile.ZipInfo(path, _DATE), "w", force_zip64=True) as member:
        for part in parts:
            hashed.update(part)
            size += member.write(part)
    name = path.rpartition("/")[2]
    return {"name": name, "path": path, "hash": f"sha256:{hashed.hexdigest()}", "bytes": size}


def _records(store: Store, keys: set[int] | None, index: list[str]) -> Iterator[bytes]:
    """The WARC records. Each adds its line to the index."""
    yield (info := info_record(_WARC))
    offset = len(info)
    query = "SELECT key, warc, offset, length FROM responses WHERE length > 0 ORDER BY id"
    for key, *place in store.db.execute(query):
        if keys is None or key in keys:
            record = store.archive.record_at(*place)
            index += _index_line(record, offset)
            offset += len(record)
            yield record


def _index_line(record: bytes, offset: int) -> list[str]:
    fields = record_fields(record)
    kind, url = fields["WARC-Type"], fields["WARC-Target-URI"]
    if kind == "conversion":  # a replay runs the page's scripts itself
        return []
    entry: dict[str, object] = {"url": url, "mime": "warc/revisit"}
    sought = url
    if kind != "revisit":
        response = parse_response(record)
        entry["mime"] = media.media_type(response.header("content-type")) or "unk"
        entry["status"] = str(response.status)
        if (form := form_data_of(record)) is not None:
            entry |= {"method": "POST", "requestBody": form}
            sought += f"{'&' if '?' in url else '?'}__wb_method=post&{form}"
    entry |= {"digest": fields["WARC-Payload-Digest"], "filename": _WARC}
    entry |= {"offset": str(offset), "length": str(len(record))}
    moment = re.sub(r"\D", "", fields["WARC-Date"])[:14]
    return [f"{_surt(sought)} {moment} {json.dumps(entry)}\n"]


def _surt(url: str) -> str:
    """The form in which replays look a URL up, such as `org,example)/a?b=1`."""
    parts = urlsplit(url.lower().replace(" ", "%20"))
    if not parts.hostname:
        return parts.geturl()
    host = ",".join(reversed(re.sub(r"^www\d*\.", "", parts.hostname).split(".")))
    port = f":{parts.port}" if parts.port else ""
    query = "&".join(sorted(parts.query.split("&")))
    return f"{host}{port}){parts.path or '/'}{'?' if query else ''}{query}"


def _packed_index(lines: list[str]) -> tuple[list[bytes], Iterable[bytes]]:
    """The index in packed blocks, and the directory of those."""
    blocks, directory, offset = [], [], 0
    for start in range(0, len(lines), _LINES_IN_A_BLOCK):
        blocks.append(gzip.compress("".join(lines[start : start + _LINES_IN_A_BLOCK]).encode()))
        place = {"offset": offset, "length": len(blocks[-1])}
        directory.append(f"{lines[start].partition(' {')[0]} {json.dumps(place)}\n")
        offset += len(blocks[-1])
    heading = {"format": "cdxj-gzip-1.0", "filename": "index.cdx.gz"}
    return blocks, map(str.encode, chain([f"!meta 0 {json.dumps(heading)}\n"], directory))
