"""Reading a response in a worker: packing it for the archive, parsing it, and calling `extract`."""

import pickle
from collections.abc import Callable, Iterator
from copy import copy
from typing import Any, Self

from msgspec.structs import replace

from salticid.core.errors import UnreadableError, UsageError
from salticid.core.fetch import Failure, FetchError, Job, Outcome, Response
from salticid.core.page import MAIN
from salticid.core.removal import REMOVED
from salticid.core.url import url_key
from salticid.core.warc import response_record
from salticid.engine.user_code import UserCodeError, user_code
from salticid.ml.simhash import fingerprint
from salticid.net import media
from salticid.net.robots import robots_text
from salticid.net.sitemap import is_feed, read_sitemap
from salticid.page.blocking.detection import block_page_in_error, block_page_in_success
from salticid.page.load_more import offers_more
from salticid.page.page import ParsedPage, content_of, parse, read_page
from salticid.page.shells import is_shell

Extract = Callable[[Any, Any], Any]


class ResponseReader:
    """All that a worker needs to know of the crawler. Each worker gets a copy when it starts."""

    def __init__(
        self, page_type: type[ParsedPage], extract: Extract, link_context: bool, is_users: bool
    ) -> None:
        self._page_type = page_type
        self._extract: Extract | bytes = extract
        self._link_context = link_context
        self._is_users = is_users
        self.keep = MAIN
        self.redact: Callable[[Response], Response | None] | None = None
        """Takes out what `remove` has erased. It gives None if nothing of a response may stay."""

    def portable(self) -> Self:
        """A copy that another process can unpickle. Raises UsageError if there can be none."""
        from salticid.engine.workers.pickling import pickle_function

        reader = copy(self)
        try:
            reader._extract = pickle_function(self._extract)
        except Exception as error:
            raise UsageError(
                f"your function cannot be sent to the workers ({error}); make what it needs "
                "inside it, or leave out --workers and --ray"
            ) from error
        return reader

    def read(self, job: Job, response: Response, outcome: Outcome) -> None:
        """Fill in the outcome, and empty the response's body."""
        if self.redact and job.purpose != "robots":
            if (kept := self.redact(response)) is None:
                outcome.failure, kept = Failure("unwanted", REMOVED), replace(response, body=b"")
            response.headers, response.body = kept.headers, kept.body
        outcome.record = response_record(response, job.form_data)
        if outcome.failure:
            return
        try:
            if not 200 <= response.status < 300:
                outcome.block_page = block_page_in_error(response, self._page_type)
            elif job.purpose == "robots":
                outcome.robots = robots_text(content_of(response, "robots"))
            elif job.purpose == "sitemap" or (job.may_be_feed and _holds_feed(response)):
                outcome.sitemap = read_sitemap(content_of(response, "sitemap"), job.url)
            elif job.purpose == "page":
                self._read_page(job, response, outcome)
        except FetchError as error:
            outcome.failure = error.failure
        except UnreadableError as error:
            outcome.failure = Failure("page", "unreadable", str(error))
        except Exception as error:  # one bad page never stops a crawl
            outcome.failure = Failure("page", "unreadable", repr(error)[:200])
        response.body = b""

    def data_of(self, outcome: Outcome) -> Any:
        """What `extract` returned. Raises UserCodeError if it raised an exception instead."""
        if outcome.extract_error:
            raise UserCodeError(outcome.extract_error)
        if not self._is_users:
            return outcome.data
        with user_code("extract"):
            return pickle.loads(outcome.data)

    def _read_page(self, job: Job, response: Response, outcome: Outcome) -> None:
        page = parse(response, self._page_type, self.keep)
        try:
            outcome.data = self._call_extract(page, job.meta)
        except UserCodeError as error:
            # Not yet a failure: the page may be a login page, or empty until its scripts have run.
            outcome.extract_error = error.failure
        content = read_page(page, with_context=self._link_context)
        outcome.targets = [url_key(link.url) for link in content.links]
        outcome.fingerprint = fingerprint(content.text)
        outcome.content = content
        outcome.base_url = page.document.base_url if page.document else None
        outcome.canonical = page.canonical
        outcome.is_shell = is_shell(page)
        outcome.hides_comments = page.hides_comments()
        outcome.offers_more = offers_more(page)
        outcome.block_page = block_page_in_success(page, response)

    def _call_extract(self, page: ParsedPage, meta: Any) -> Any:
        if not self._is_users:
            return self._function()(page, meta)
        import cloudpickle

        with user_code("extract"):
            data = self._function()(page, meta)
            # Also without workers, so that a crawler behaves the same with them.
            return cloudpickle.dumps(list(data) if isinstance(data, Iterator) else data)

    def _function(self) -> Extract:
        # Loaded late, so that a missing import is reported and does not kill the worker.
        if isinstance(self._extract, bytes):
            with user_code("extract"):
                function: Extract = pickle.loads(self._extract)
            self._extract = function
        return self._extract


def _holds_feed(response: Response) -> bool:
    """Raises FetchError for other XML, which was downloaded only in case it was a feed."""
    if is_feed(content_of(response, "sitemap")):
        return True
    media_type = media.media_type(response.header("content-type"))
    if media.is_xml(media_type) and not media.may_be_readable(media_type):
        raise FetchError("unwanted", "not text", media_type[:100])
    return False
