"""Storing a result page's records, each once."""

from msgspec.structs import replace

from salticid.crawlers.databases.harvest.identity import are_alike, link_key, record_key
from salticid.crawlers.databases.results.model import Answer, Ask, ResultPage
from salticid.store.records import Origin, Record, RecordRow, Records


def shelve(
    records: Records, site: str, ask: Ask, results: ResultPage, origin: Origin, links_identify: bool
) -> Answer:
    links = [link_key(site, record, ask) for record in results.records]
    keys = [record_key(site, *pair) for pair in zip(results.records, links, strict=True)]
    linked = {key: link for key, link in zip(keys, links, strict=True) if link is not None}
    answer = Answer(ask.query, ask.page, replace(results, records=[], texts=frozenset()))
    answer.links_repeat = len(set(linked.values())) < len(linked)
    for record, key, link in zip(results.records, keys, links, strict=True):
        known = records.by_key(key)
        if known is None and link is not None and links_identify and not answer.links_repeat:
            known = _earlier_version(records, record, link)
            if known:
                records.renew(known.id, record, key, origin.fetched_at)
        answer.records.append(known.id if known else records.add(record, key, link, origin))
        if known and known.form != origin.form:
            answer.foreign.append(known.id)
    return answer


def _earlier_version(records: Records, record: Record, link: int) -> RecordRow | None:
    return next(
        (row for row in records.by_link(link) if are_alike(row.fields, record.fields)), None
    )
