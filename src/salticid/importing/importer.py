"""Storing imported responses as a crawl would have. Importing them again changes nothing."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from salticid.core.crawl import FIRST, Candidate, Rating
from salticid.core.errors import SalticidError, UnreadableError
from salticid.core.fetch import FetchError, Response
from salticid.core.page import PageContent
from salticid.core.progress import Progress
from salticid.core.removal import REMOVED
from salticid.core.settings import Budget
from salticid.core.text import counted
from salticid.core.url import url_key
from salticid.core.warc import conversion_record, digest, response_record
from salticid.crawlers.page import Page
from salticid.crawlers.redaction import Redactor, redactor_of
from salticid.crawlers.topic.trainer import TopicTrainer
from salticid.engine.scope import NOT_TEXT
from salticid.engine.stats import RunStats, selection_notes
from salticid.importing.files import read_file
from salticid.importing.warcs import (
    BrokenWarcError,
    Capture,
    Original,
    is_wacz,
    is_warc,
    read_wacz,
    read_warc,
)
from salticid.ml.simhash import fingerprint
from salticid.net import media
from salticid.net.opt_outs import TDM_PATH
from salticid.page.blocking.detection import block_page_in_error, block_page_in_success
from salticid.page.page import parse, read_page
from salticid.store.folder import Store
from salticid.store.pages import Placement
from salticid.store.recovery import WARC_FOLDER, set_aside_files
from salticid.store.urls import NOINDEX, State, Urls

COMMAND = "add"
_FORM_RESULT = "answer to a POST"
_LONE_REVISIT = "revisit without its original"
_COMMIT_SECONDS = 1.0
_FAILURES_NAMED = 5


class Importer:
    """One run of `add`: stores each response as a page, or records why it was not stored."""

    def __init__(self, store: Store, report: Callable[[Progress], None]) -> None:
        self._store = store
        self._report = report
        self._run = store.runs.begin(COMMAND)
        self._urls = Urls(store.db, COMMAND)
        self._stats = RunStats(Budget(), has_topic=False)
        self._committed_at = time.monotonic()
        self._files_left = 0
        self._keep = store.keep
        self._redact = redactor_of(store)
        self._already_stored = 0
        self._skipped: Counter[str] = Counter()
        self._notes: list[str] = []

    def run(self, files: Sequence[Path]) -> Progress:
        files = self._with_set_aside(files)
        for done, path in enumerate(files, 1):
            self._files_left = len(files) - done
            if is_wacz(path):
                self._add_warc(path, read_wacz(path))
            elif is_warc(path):
                self._add_warc(path, read_warc(path))
            else:
                self._add_file(path)
        if self._skipped:
            reasons = ", ".join(f"{why} ({count:,})" for why, count in self._skipped.most_common())
            self._notes.append(f"Skipped: {reasons}.")
        if not (self._stats.pages or self._already_stored):
            cause = self._notes[0] if self._notes else "There is no web page in it."
            raise SalticidError(f"nothing could be imported. {cause}")
        self._commit()
        if self._store.topic is not None:
            TopicTrainer(self._store).rate_again()
        self._notes += selection_notes(self._stats.unselected)
        self._store.runs.note(self._run, 0, "finished")
        if self._already_stored:
            pages = counted(self._already_stored, "page")
            self._notes.append(f"Left as they were: {pages} stored already.")
        return replace(self._stats.snapshot(0), stop_reason="finished", notes=tuple(self._notes))

    def _with_set_aside(self, files: Sequence[Path]) -> list[Path]:
        """Opening the collection moved those of its own WARC files that it does not know."""
        folder = self._store.folder.resolve()
        others = [path for path in files if path.parent != folder / WARC_FOLDER]
        if len(others) == len(files):
            return others
        return list(dict.fromkeys([*set_aside_files(folder), *others])) or list(files)

    def _add_warc(self, path: Path, captures: Iterator[Capture]) -> None:
        count = 0
        try:
            for capture in captures:
                count += 1
                self._add(capture)
        except BrokenWarcError as error:
            kept = f"; kept the {counted(count, 'whole response')} before that" if count else ""
            self._notes.append(f"{path} {error}{kept}.")

    def _add_file(self, path: Path) -> None:
        try:
            response = read_file(path)
        except OSError as error:
            self._fail(path.as_uri(), "unreadable", error.strerror or "")
        else:
            self._add(Capture(response))

    def _add(self, capture: Capture) -> None:
        if self._redact and not self._keep_out_erased(capture, self._redact):
            self._stats.skipped += 1
            self._skipped[REMOVED] += 1
            return
        response, url = capture.response, capture.response.url
        if not capture.is_get:
            self._skip(url, _FORM_RESULT)
        elif target := response.redirect_target():
            self._set_state(url, "redirected", detail=target)
        elif capture.repeats and capture.rendered:  # only the rendering was new
            self._add(Capture(capture.rendered))
        elif capture.repeats and response.status in (200, 304):
            self._add_revisit(response, capture.repeats)
        elif not 200 <= response.status < 300 or response.status == 206:
            block_page = block_page_in_error(response, Page)
            self._skip(url, block_page.reason if block_page else f"HTTP {response.status}")
        elif not _may_be_a_page(response):
            self._skip(url, NOT_TEXT)
        elif self._is_stored(capture.rendered or response):
            self._already_stored += 1
        else:
            self._add_page(capture)
        if time.monotonic() - self._committed_at >= _COMMIT_SECONDS:
            self._commit()
            self._report(self._stats.snapshot(self._files_left))

    def _keep_out_erased(self, capture: Capture, redact: Redactor) -> bool:
        """Whether anything of the capture may stay."""
        response = redact(capture.response)
        if response is None:
            return False
        capture.response, capture.rendered = response, capture.rendered and redact(capture.rendered)
        return True

    def _add_revisit(self, revisit: Response, original: Original) -> None:
        """A revisit record has no body, so it takes that of the stored page that it repeats."""
        page = self._store.pages.by_key(url_key(original.url))
        if page and url_key(revisit.url) == url_key(page.url):
            self._already_stored += 1
            return
        if page:
            earlier = self._store.archive.read(page.response)
            if original.fetched_at == earlier.fetched_at or original.digest == digest(earlier.body):
                earlier.url, earlier.fetched_at = revisit.url, revisit.fetched_at
                self._add(Capture(earlier))
                return
        self._skip(revisit.url, _LONE_REVISIT if _may_be_a_page(revisit) else NOT_TEXT)

    def _is_stored(self, response: Response) -> bool:
        """Whether the collection has this very body at the URL, or a later one."""
        page = self._store.pages.by_key(url_key(response.url))
        if page is None:
            return False
        is_later = page.fetched_at > response.fetched_at
        return is_later or self._store.archive.read(page.response).body == response.body

    def _add_page(self, capture: Capture) -> None:
        response = capture.rendered or capture.response
        try:
            page = parse(response, Page, self._keep)
            content = read_page(page, with_context=False)
            block_page = block_page_in_success(page, response)
        except FetchError as error:
            self._fail(response.url, error.failure.reason, error.failure.detail)
        except UnreadableError as error:
            self._fail(response.url, "unreadable", str(error))
        except Exception as error:  # one bad page never stops an import
            self._fail(response.url, "unreadable", repr(error)[:200])
        else:
            if block_page:
                self._skip(response.url, block_page.reason, block_page.evidence)
            elif not (content.title or content.text or content.links):
                self._skip(response.url, "empty")
            elif content.noindex and not response.url.startswith("file:"):
                self._skip(response.url, NOINDEX)
            else:
                self._store_page(capture, content)

    def _store_page(self, capture: Capture, content: PageContent) -> None:
        store, response = self._store, capture.response
        key, simhash = url_key(response.url), fingerprint(content.text)
        record = response_record(response)
        number = store.archive.add(response, record, key, self._run)
        if rendered := capture.rendered:
            record = conversion_record(rendered, record)
            number = store.archive.add(rendered, record, key, self._run)
        original = store.pages.near_duplicate(key, simhash)
        store.pages.put(content, Placement(key, number, 0, None, simhash, original), Rating())
        self._set_state(response.url, "fetched")
        self._stats.pages += 1
        self._stats.unselected += content.lacks_selection

    def _skip(self, url: str, reason: str, detail: str | None = None) -> None:
        self._set_state(url, "skipped", reason, detail)
        self._stats.skipped += 1
        self._skipped[reason] += 1

    def _fail(self, url: str, reason: str, detail: str) -> None:
        self._set_state(url, "failed", reason, detail)
        self._stats.failed += 1
        if self._stats.failed <= _FAILURES_NAMED:
            self._notes.append(f"Could not read {url}: {detail or reason}.")

    def _set_state(
        self, url: str, state: State, reason: str | None = None, detail: str | None = None
    ) -> None:
        """Record a URL's state for `status` and `why`. A stored page stays `fetched`."""
        key = url_key(url)
        if state == "fetched" or self._store.pages.stored(key) is None:
            candidate = Candidate(key, url, source="seed", score=FIRST)
            self._urls.put([candidate], state, reason, detail, self._run)

    def _commit(self) -> None:
        self._store.commit()
        self._committed_at = time.monotonic()


def _may_be_a_page(response: Response) -> bool:
    media_type = media.media_type(response.header("content-type"))
    path = "/" + response.url.split("/", 3)[3]
    return media.may_be_readable(media_type) and path not in ("/robots.txt", TDM_PATH)
