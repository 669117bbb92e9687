"""Storing each record once, although different queries show it in different ways."""

import re
from itertools import product
from urllib.parse import parse_qsl

from msgspec.structs import replace
from xxhash import xxh3_64_intdigest

from salticid.core.url import canonical
from salticid.crawlers.databases.harvest.plan import Harvest
from salticid.crawlers.databases.results.model import QueryRequest, QueryResponse, ResultPage
from salticid.store.records import Origin, Record, Records

_OF_THE_QUERY = re.compile(r"#|rank|score|relevance|relevancy|position", re.IGNORECASE)
_TRACKING = re.compile(r"pos(?:ition)?|rank|offset|start|ref|from|back|return|hl|highlight|qid")


def store_records(
    records: Records, site: str, harvest: Harvest, results: ResultPage, origin: Origin
) -> QueryResponse:
    """Add the page's new records, update those that have changed, and return the ids of all."""
    request = harvest.request
    links = [_link_key(site, record, request) for record in results.records]
    keys = [_record_key(site, *pair) for pair in zip(results.records, links, strict=True)]
    linked = {key: link for key, link in zip(keys, links, strict=True) if link is not None}
    summary = replace(results, records=[], texts=frozenset())
    response = QueryResponse(request.query, request.page, summary)
    response.links_repeat = len(set(linked.values())) < len(linked)
    links_identify = harvest.links_identify and not response.links_repeat
    for record, key, link in zip(results.records, keys, links, strict=True):
        known = records.by_key(key)
        if known is None and link is not None and links_identify:
            versions = (r for r in records.by_link(link) if _are_alike(r.fields, record.fields))
            if known := next(versions, None):
                records.renew(known.id, record, key, origin.fetched_at)
        response.records.append(known.id if known else records.add(record, key, link, origin))
        if known and known.form != origin.form:
            response.foreign.append(known.id)
    return response


def _link_key(site: str, record: Record, request: QueryRequest) -> int | None:
    """A hash of the record's link, without the parameters that only repeat the search."""
    if record.url is None:
        return None
    address, _, query = canonical(record.url).partition("?")
    sent = set(parse_qsl(request.form_data or request.url.partition("?")[2]))
    typed = {value for value in request.query.values() if not value.isdecimal()}
    echoes = sent | set(product(("q", "query", "search", "s"), typed))
    pairs = [pair for pair in parse_qsl(query) if pair not in echoes]
    kept = [(name, value) for name, value in pairs if not _TRACKING.fullmatch(name)]
    return _key(f"{site} {address} {kept}")


def _record_key(site: str, record: Record, link: int | None) -> int:
    """A hash of what the record says, without what depends on the query."""
    values = [value for name, value in record.fields.items() if not _OF_THE_QUERY.fullmatch(name)]
    # Highlighting moves the spaces and the borders of fields, but never the letters.
    letters = "".join(filter(str.isalnum, "|".join(values) or record.text))
    return _key(f"{site} {link} {letters}")


def _are_alike(one: dict[str, str], other: dict[str, str]) -> bool:
    """Whether two results with one link differ only as in an excerpt or a price."""
    same = sum(other.get(name) == value for name, value in one.items())
    return same > 0 and 2 * same >= min(len(one), len(other))


def _key(text: str) -> int:
    return xxh3_64_intdigest(text.encode(errors="replace")) >> 1
