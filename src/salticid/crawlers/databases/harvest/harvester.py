"""Running the harvests: one request at a time for each, through the crawl's own queue."""

import re
from dataclasses import dataclass
from functools import partial
from itertools import product
from urllib.parse import parse_qsl

from msgspec.structs import replace
from xxhash import xxh3_64_intdigest

from salticid.core.actions import is_action
from salticid.core.crawl import Candidate, FetchedPage
from salticid.core.fetch import BARRED, EXCLUDED, OTHER_SITE, PRIVATE
from salticid.core.limits import REDIRECTS
from salticid.core.url import canonical, host_name, site_of, url_key
from salticid.crawlers.databases.discovery.site import site_name
from salticid.crawlers.databases.harvest.keywords import seed_words
from salticid.crawlers.databases.harvest.plan import Harvest
from salticid.crawlers.databases.results.model import QueryRequest, QueryResponse, ResultPage
from salticid.crawlers.databases.scorer import DatabaseScorer
from salticid.crawlers.databases.store import FormRow, Forms, HarvestStatus, ResponseLog
from salticid.engine.context import RunContext
from salticid.engine.request import Request
from salticid.engine.scope import ACTS
from salticid.page.listing.model import Row
from salticid.store.records import Origin, Record, RecordRow, Records

_OF_THE_QUERY = re.compile(r"#|rank|score|relevance|relevancy|position", re.IGNORECASE)
_TRACKING = re.compile(r"pos(?:ition)?|rank|offset|start|ref|from|back|return|hl|highlight|qid")
_WORD = re.compile(r"\w+")
_OPEN_STATES = (None, "running", "needs POST", "skipped")
"""A harvest in one of these is taken up, or considered anew, by the next run."""
_AT_ONCE = 16
_QUERY_PRIORITY = 0.08
"""Queries go after the links that are likely to lead to a database, and before the others."""
_query_request = partial(Request, priority=_QUERY_PRIORITY, again=True, source="query")


@dataclass
class _Job:
    row: FormRow
    harvest: Harvest
    hops: int = 0


class Harvester:
    """Starts, resumes and ends the harvests, at most one at a time for each site."""

    def __init__(self, context: RunContext, scorer: DatabaseScorer, allow_post: bool) -> None:
        self._context = context
        self._scorer = scorer
        self._allow_post = allow_post
        db = context.store.db
        self._forms, self._records, self._log = Forms(db), Records(db), ResponseLog(db)
        self._waiting = {r.id: r for r in self._forms.databases() if r.harvest in _OPEN_STATES}
        self._jobs: dict[int, _Job] = {}
        """The running harvests, by the key of the request that each waits for."""
        self._has_changes = True

    def offer(self, row: FormRow) -> None:
        """Consider a database that was just found, or whose form was read again."""
        if row.harvest in _OPEN_STATES and all(job.row.id != row.id for job in self._jobs.values()):
            self._waiting[row.id] = row
            self._has_changes = True

    def turn(self, is_idle: bool) -> None:
        """Pass on the requests that failed, and start the harvests that may start."""
        for key in list(self._jobs):
            self._check(key)
        if not (self._has_changes or is_idle):
            return
        self._has_changes = False
        # A site's plain search box goes last, and only if the site has nothing better.
        for row in sorted(self._waiting.values(), key=lambda row: row.form.site_search):
            if len(self._jobs) < _AT_ONCE and self._may_start(row, is_idle):
                del self._waiting[row.id]
                self._start(row)

    def awaits(self, candidate: Candidate) -> bool:
        return candidate.key in self._jobs

    def take_page(self, fetched: FetchedPage, results: ResultPage) -> None:
        job = self._release(fetched.candidate.key)
        harvest, row = job.harvest, job.row
        if results.next_url and not _may_follow(row, results.next_url):
            results.next_url = None
        if harvest.is_probing:
            self._advance(job, harvest.probe_response(results))
            return
        if not harvest.template.is_proved and self._is_menu(results, row):
            results = replace(results, records=[], pattern=None)
        origin = Origin(row.id, harvest.request.query, fetched.content.url, fetched.fetched_at)
        site = site_name(row.form.action)
        self._advance(job, _store_records(self._records, site, harvest, results, origin))

    def follow(self, candidate: Candidate, target: str) -> None:
        """Fetch a redirect's target even if it is known: many sites show all results at one URL."""
        job = self._release(candidate.key)
        job.hops += 1
        if job.hops > REDIRECTS or not _may_follow(job.row, target):
            self._fail(job, "redirects elsewhere")
            return
        # After a 307, the engine has queued the target with the same body.
        posted = self._context.urls.get(url_key(target, candidate.form_data))
        keeps_body = posted is not None and posted.state == "queued"
        self._send(job, target, candidate.form_data if keeps_body else None)

    def _is_menu(self, results: ResultPage, form: FormRow) -> bool:
        """Whether the rows are only links that the form's page has too, and nothing counts them."""
        if results.total or results.next_url or not results.records:
            return False
        if not all(each.url and len(each.fields) == 1 for each in results.records):
            return False
        entries = [self._context.urls.get(url_key(each.url or "")) for each in results.records]
        return all(entry and entry.candidate.parent == form.page for entry in entries)

    def _may_start(self, row: FormRow, is_idle: bool) -> bool:
        site = site_name(row.form.action)
        if any(site_name(job.row.form.action) == site for job in self._jobs.values()):
            return False
        page = self._context.urls.get(row.page)
        is_being_rechecked = page is not None and page.state == "queued"
        return is_idle or not (is_being_rechecked or row.form.site_search)

    def _start(self, listed: FormRow) -> None:
        row = self._forms.get(listed.id) or listed
        if status := self._skip_status(row):
            self._forms.set_harvest_status(row.id, status)
            return
        page = self._context.store.pages.stored(row.page)
        subject, text = f"{self._context.store.topic or ''} {row.title}", page.text if page else ""
        first_words = seed_words(row.form, subject, text, self._scorer.encoder.table)
        job = _Job(row, Harvest(row.form, first_words, self._records.fields))
        for number, response in self._log.of_form(row.id):
            if not job.harvest.expects(response):  # the form has changed since
                self._log.forget(row.id, since=number)
                break
            job.harvest.take(response)
        self._forms.set_harvest_status(row.id, HarvestStatus("running"))
        self._continue(job)

    def _skip_status(self, row: FormRow) -> HarvestStatus | None:
        form = row.form
        if row.gone_at or not form.searchable:
            return HarvestStatus("skipped", "the form is gone")
        if form.fault:
            return HarvestStatus("skipped", form.fault)
        if form.method == "POST" and not self._allow_post:
            return HarvestStatus("needs POST")
        if is_action(form.action):
            return HarvestStatus("skipped", ACTS)
        stays = self._context.scope.bounds.same_site or not self._scorer.locator.crosses_sites
        if (stays or form.site_search) and not _is_same_site(form.action, row.page_url):
            return HarvestStatus("skipped", f"it searches {OTHER_SITE}")
        site = self._scorer.locator.sites.get(row.site)
        if form.site_search and row.relevance is None and site and site.databases:
            return HarvestStatus("skipped", "the site's plain search box")
        return None

    def _check(self, key: int) -> None:
        """Notice a request that ended without a page."""
        entry = self._context.urls.get(key)
        if entry is None or entry.state == "queued":
            return
        job = self._release(key)
        if entry.state == "fetched":  # it was already on its way, as an ordinary page
            self._send(job, entry.candidate.url, entry.candidate.form_data)
        elif entry.reason == BARRED and not (job.harvest.has_responses or job.harvest.is_probing):
            self._end(job, HarvestStatus("barred"))
        elif entry.reason in (PRIVATE, EXCLUDED) and not job.harvest.has_responses:
            self._end(job, HarvestStatus("skipped", entry.reason))
        else:
            self._fail(job, entry.reason or entry.state)

    def _fail(self, job: _Job, reason: str) -> None:
        request = job.harvest.request
        self._advance(job, QueryResponse(request.query, request.page, failure=reason))

    def _advance(self, job: _Job, response: QueryResponse) -> None:
        self._log.add(job.row.id, response)
        job.harvest.take(response)
        self._continue(job)

    def _continue(self, job: _Job) -> None:
        job.hops = 0
        if job.harvest.status:
            self._end(job, job.harvest.status)
        else:
            self._send(job, job.harvest.request.url, job.harvest.request.form_data)

    def _end(self, job: _Job, status: HarvestStatus) -> None:
        self._forms.set_harvest_status(job.row.id, status)
        self._log.forget(job.row.id)
        self._has_changes = True

    def _send(self, job: _Job, url: str, form_data: str | None) -> None:
        key = url_key(url, form_data)
        if key in self._jobs:
            self._end(job, HarvestStatus("failed", "another form leads to the same page"))
            return
        self._jobs[key] = job
        self._scorer.queries[key] = job.harvest.template
        self._context.enqueue(_query_request(url, parent=job.row.page, form_data=form_data))

    def _release(self, key: int) -> _Job:
        del self._scorer.queries[key]
        return self._jobs.pop(key)


def _may_follow(row: FormRow, url: str) -> bool:
    return _is_same_site(url, row.form.action) and not is_action(url)


def _is_same_site(one: str, other: str) -> bool:
    return site_of(host_name(one)) == site_of(host_name(other))


def _store_records(
    records: Records, site: str, harvest: Harvest, results: ResultPage, origin: Origin
) -> QueryResponse:
    """Store each record once, however a query shows it, and return the ids of the page's."""
    request = harvest.request
    links = [_link_key(site, record, request) for record in results.records]
    keys = [_record_key(site, *pair) for pair in zip(results.records, links, strict=True)]
    linked = {key: link for key, link in zip(keys, links, strict=True) if link is not None}
    summary = replace(results, records=[], texts=frozenset())
    response = QueryResponse(request.query, request.page, summary)
    response.links_repeat = len(set(linked.values())) < len(linked)
    links_identify = harvest.links_identify and not response.links_repeat
    for row, key, link in zip(results.records, keys, links, strict=True):
        record = Record(row.url, row.text, row.fields)
        known = records.by_key(key)
        if known is None and link is not None and links_identify:
            known = next((r for r in records.by_link(link) if _are_alike(r, record)), None)
            if known and (known.form == origin.form or known.fields.keys() == record.fields.keys()):
                records.renew(known.id, record, key, origin.fetched_at)
        response.records.append(known.id if known else records.add(record, key, link, origin))
        if known and known.form != origin.form:
            response.foreign.append(known.id)
    return response


def _link_key(site: str, record: Row, request: QueryRequest) -> int | None:
    """A hash of the record's link, without the parameters that only repeat the search."""
    if record.url is None:
        return None
    address, _, query = canonical(record.url).partition("?")
    sent = set(parse_qsl(request.form_data or request.url.partition("?")[2]))
    typed = {value for value in request.query.values() if not value.isdecimal()}
    echoes = sent | set(product(("q", "query", "search", "s"), typed))
    pairs = [pair for pair in parse_qsl(query) if pair not in echoes]
    # A parameter that holds the results' own address is only the way back.
    back = "/" + request.url.partition("?")[0].split("/", 3)[3]
    kept = [
        (name, value)
        for name, value in pairs
        if not (_TRACKING.fullmatch(name) or value.partition("?")[0].endswith(back))
    ]
    return _key(f"{site} {address} {kept}")


def _record_key(site: str, record: Row, link: int | None) -> int:
    """A hash of what the record says, without what depends on the query."""
    values = [value for name, value in record.fields.items() if not _OF_THE_QUERY.fullmatch(name)]
    # Highlighting moves the spaces and the borders of fields, but never the letters.
    letters = "".join(filter(str.isalnum, "|".join(values) or record.text))
    return _key(f"{site} {link} {letters}")


def _are_alike(known: RecordRow, record: Record) -> bool:
    """Whether two results with one link differ only as in an excerpt, a price or their layout."""
    one, other = known.fields, record.fields
    if 2 * len(one.keys() & other.keys()) < max(len(one), len(other)):
        words, other_words = (set(_WORD.findall(each.text.lower())) for each in (known, record))
        if 3 * len(words & other_words) > min(len(words), len(other_words)):
            return True
    same = sum(other.get(name) == value for name, value in one.items())
    return same > 0 and 2 * same >= min(len(one), len(other))


def _key(text: str) -> int:
    return xxh3_64_intdigest(text.encode(errors="replace")) >> 1
