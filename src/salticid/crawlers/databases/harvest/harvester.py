"""Running the harvests: one request at a time for each, through the crawl's own queue."""

from dataclasses import dataclass

from salticid.core.crawl import Candidate, FetchedPage
from salticid.core.limits import REDIRECTS
from salticid.core.url import host_name, site_of, url_key
from salticid.crawlers.databases.discovery.site import name_of
from salticid.crawlers.databases.harvest.harvest import Harvest
from salticid.crawlers.databases.harvest.openers import openers
from salticid.crawlers.databases.harvest.record_store import shelve
from salticid.crawlers.databases.results.model import Answer, Ending, ResultPage
from salticid.crawlers.databases.scorer import HARVEST_SCORE, DatabaseScorer
from salticid.crawlers.databases.store import Answers, FormRow, Forms
from salticid.engine.actions import is_action
from salticid.engine.context import RunContext
from salticid.engine.request import Request
from salticid.engine.scope import ACTS, BARRED, EXCLUDED, OTHER_SITE, PRIVATE
from salticid.store.records import Origin, Records

OPEN_STATES = (None, "running", "needs POST", "skipped")
"""A harvest in one of these is taken up, or considered anew, by the next run."""
_AT_ONCE = 16


@dataclass
class Job:
    row: FormRow
    harvest: Harvest
    hops: int = 0


class Harvester:
    def __init__(self, context: RunContext, scorer: DatabaseScorer, allow_post: bool) -> None:
        self._context = context
        self._scorer = scorer
        self._allow_post = allow_post
        db = context.store.db
        self._forms, self._records, self._answers = Forms(db), Records(db), Answers(db)
        self._waiting = {r.id: r for r in self._forms.databases() if r.harvest in OPEN_STATES}
        self._jobs: dict[int, Job] = {}
        """By the key of the request that each waits for."""
        self._has_news = True

    def offer(self, row: FormRow) -> None:
        """A database was found, or its form was read again."""
        if row.harvest in OPEN_STATES and all(job.row.id != row.id for job in self._jobs.values()):
            self._waiting[row.id] = row
            self._has_news = True

    def turn(self, is_idle: bool) -> None:
        for key in list(self._jobs):
            self._check(key)
        if not (self._has_news or is_idle):
            return
        self._has_news = False
        # A site's plain search box goes last, and only if the site has nothing better.
        for row in sorted(self._waiting.values(), key=lambda row: row.form.site_search):
            if len(self._jobs) < _AT_ONCE and self._may_start(row, is_idle):
                del self._waiting[row.id]
                self._start(row)

    def awaits(self, candidate: Candidate) -> bool:
        return candidate.key in self._jobs

    def take_page(self, visit: FetchedPage, results: ResultPage) -> None:
        job = self._release(visit.candidate.key)
        harvest, row = job.harvest, job.row
        ask = harvest.ask
        if results.next_url and not self._may_go(row, results.next_url):
            results.next_url = None
        if harvest.is_probing:
            self._advance(job, harvest.probe_answer(results))
            return
        origin = Origin(row.id, ask.query, visit.content.url, visit.fetched_at)
        site = name_of(row.form.action)
        answer = shelve(self._records, site, ask, results, origin, harvest.links_identify)
        self._advance(job, answer)

    def follow(self, candidate: Candidate, target: str) -> None:
        """The target may have been fetched before: many sites show every search at one URL."""
        job = self._release(candidate.key)
        job.hops += 1
        if job.hops > REDIRECTS or not self._may_go(job.row, target):
            self._fail(job, "redirects elsewhere")
            return
        # After a 307, the engine has queued the target with the same body.
        posted = self._context.urls.get(url_key(target, candidate.form_data))
        keeps_body = posted is not None and posted.state == "queued"
        self._send(job, target, candidate.form_data if keeps_body else None)

    def _may_start(self, row: FormRow, is_idle: bool) -> bool:
        site = name_of(row.form.action)
        if any(name_of(job.row.form.action) == site for job in self._jobs.values()):
            return False
        page = self._context.urls.get(row.page)
        is_being_rechecked = page is not None and page.state == "queued"
        return is_idle or not (is_being_rechecked or row.form.site_search)

    def _start(self, listed: FormRow) -> None:
        row = self._forms.get(listed.id) or listed
        if refusal := self._refusal(row):
            self._forms.note_harvest(row.id, refusal)
            return
        page = self._context.store.pages.stored(row.page)
        subject, text = f"{self._context.store.topic or ''} {row.title}", page.text if page else ""
        first_words = openers(row.form, subject, text, self._scorer.encoder.table)
        job = Job(row, Harvest(row.form, first_words, self._records.fields))
        for number, answer in self._answers.of_form(row.id):
            if not job.harvest.expects(answer):  # the form has changed since
                self._answers.forget(row.id, since=number)
                break
            job.harvest.take(answer)
        self._forms.note_harvest(row.id, Ending("running"))
        self._go_on(job)

    def _refusal(self, row: FormRow) -> Ending | None:
        form = row.form
        if row.gone_at or not form.searchable:
            return Ending("skipped", "the form is gone")
        if form.fault:
            return Ending("skipped", form.fault)
        if form.method == "POST" and not self._allow_post:
            return Ending("needs POST")
        if is_action(form.action):
            return Ending("skipped", ACTS)
        stays = self._context.scope.bounds.same_site or not self._scorer.locator.roams
        if (stays or form.site_search) and not _is_same_site(form.action, row.page_url):
            return Ending("skipped", f"it searches {OTHER_SITE}")
        site = self._scorer.locator.sites.get(row.site)
        if form.site_search and row.relevance is None and site and site.databases:
            return Ending("skipped", "the site's plain search box")
        return None

    def _may_go(self, row: FormRow, url: str) -> bool:
        return _is_same_site(url, row.form.action) and not is_action(url)

    def _check(self, key: int) -> None:
        """Notice a request that ended without a page."""
        entry = self._context.urls.get(key)
        if entry is None or entry.state == "queued":
            return
        job = self._release(key)
        if entry.state == "fetched":  # it was already on its way, as an ordinary page
            self._send(job, entry.candidate.url, entry.candidate.form_data)
        elif entry.reason == BARRED and not (job.harvest.has_answers or job.harvest.is_probing):
            self._end(job, Ending("barred"))
        elif entry.reason in (PRIVATE, EXCLUDED) and not job.harvest.has_answers:
            self._end(job, Ending("skipped", entry.reason))
        else:
            self._fail(job, entry.reason or entry.state)

    def _fail(self, job: Job, reason: str) -> None:
        ask = job.harvest.ask
        self._advance(job, Answer(ask.query, ask.page, failure=reason))

    def _advance(self, job: Job, answer: Answer) -> None:
        self._answers.add(job.row.id, answer)
        job.harvest.take(answer)
        self._go_on(job)

    def _go_on(self, job: Job) -> None:
        job.hops = 0
        if job.harvest.ending:
            self._end(job, job.harvest.ending)
        else:
            self._send(job, job.harvest.ask.url, job.harvest.ask.form_data)

    def _end(self, job: Job, ending: Ending) -> None:
        self._forms.note_harvest(job.row.id, ending)
        self._answers.forget(job.row.id)
        self._has_news = True

    def _send(self, job: Job, url: str, form_data: str | None) -> None:
        key = url_key(url, form_data)
        if key in self._jobs:
            self._end(job, Ending("failed", "another form leads to the same page"))
            return
        self._jobs[key] = job
        self._scorer.queries[key] = job.harvest.guide
        request = Request(
            url,
            priority=HARVEST_SCORE,
            again=True,
            parent=job.row.page,
            source="query",
            form_data=form_data,
        )
        self._context.enqueue(request)

    def _release(self, key: int) -> Job:
        del self._scorer.queries[key]
        return self._jobs.pop(key)


def _is_same_site(one: str, other: str) -> bool:
    return site_of(host_name(one)) == site_of(host_name(other))
