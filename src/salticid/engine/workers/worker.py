"""A job's whole course: fetch, pack for the archive, read."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import import_module

from salticid.core.errors import UnreadableError
from salticid.core.fetch import Failure, FetchError, Job, Outcome, Response
from salticid.core.settings import HttpSettings
from salticid.core.url import url_key
from salticid.core.warc import response_record
from salticid.ml.simhash import fingerprint
from salticid.net import media
from salticid.net.client import Client
from salticid.net.robots import robots_text
from salticid.net.sitemap import read_sitemap
from salticid.page.blocking.responses import wall_in_page, wall_in_refusal
from salticid.page.page import read_page
from salticid.page.responses import content_of, parse
from salticid.page.shells import is_shell

_SLICE_SECONDS = 0.01
_QUICK_BYTES = 1_000_000


class Slices:
    """Many answers arrive together. Read all at once, they would hold up every host that is due."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[Callable[[], None], asyncio.Future[None]]] = deque()

    def run(self, work: Callable[[], None]) -> asyncio.Future[None]:
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._run_some)
        done = loop.create_future()
        self._waiting.append((work, done))
        return done

    def _run_some(self) -> None:
        deadline = time.monotonic() + _SLICE_SECONDS
        while self._waiting and time.monotonic() < deadline:
            work, done = self._waiting.popleft()
            if done.cancelled():
                continue
            try:
                work()
            except Exception as error:
                done.set_exception(error)
            else:
                done.set_result(None)
        if self._waiting:
            asyncio.get_running_loop().call_soon(self._run_some)


class Worker:
    """Must be made and closed inside a running event loop."""

    def __init__(self, manners: HttpSettings) -> None:
        self._client = Client(manners)
        self._slices = Slices()
        # One thread, so that only one huge page is in memory as a tree.
        self._reader = ThreadPoolExecutor(1, "salticid-reader")

    async def close(self) -> None:
        await self._client.close()
        self._reader.shutdown(wait=False, cancel_futures=True)

    async def do(self, job: Job) -> Outcome:
        started = time.monotonic()
        try:
            response = await self._client.fetch(job)
        except FetchError as error:
            return Outcome(job.id, time.monotonic() - started, failure=error.failure)
        outcome = Outcome(job.id, time.monotonic() - started, response)
        if _is_quick(response):
            await self._slices.run(partial(digest, job, response, outcome))
        else:
            # On the event loop, a huge page would stall every connection.
            loop = asyncio.get_running_loop()
            await loop.run_in_executor(self._reader, digest, job, response, outcome)
        outcome.age = time.monotonic() - started - outcome.seconds
        return outcome


def _is_quick(response: Response) -> bool:
    """Whether it is read within some tens of milliseconds. On a thread, it would cost 6% more."""
    media_type = media.media_type(response.header("content-type"))
    if response.header("content-encoding"):
        return len(response.body) < _QUICK_BYTES // 5 and "html" in media_type
    return len(response.body) < _QUICK_BYTES and not media.is_pdf(media_type, response.body)


def digest(job: Job, response: Response, outcome: Outcome) -> None:
    """Fill in the outcome, and empty the response's body."""
    outcome.record = response_record(response, job.form_data)
    try:
        if 200 <= response.status < 300:
            _read(job, response, outcome)
        else:
            outcome.wall = wall_in_refusal(response)
    except FetchError as error:
        outcome.failure = error.failure
    except UnreadableError as error:
        outcome.failure = Failure("page", "unreadable", str(error))
    except Exception as error:  # one bad page never stops a crawl
        outcome.failure = Failure("page", "unreadable", repr(error)[:200])
    response.body = b""


def _read(job: Job, response: Response, outcome: Outcome) -> None:
    if job.purpose == "robots":
        outcome.robots = robots_text(content_of(response, "robots"))
    elif job.purpose == "sitemap":
        outcome.sitemap = read_sitemap(content_of(response, "sitemap"), job.url)
    elif job.purpose == "page":
        page = parse(response)
        if job.study:
            outcome.findings = import_module(job.study).study(page, job.hint)
        reading = read_page(page, with_context=job.with_context)
        outcome.targets = [url_key(link.url) for link in reading.links]
        outcome.fingerprint = fingerprint(reading.text)
        outcome.reading = reading
        outcome.is_shell = is_shell(page)
        outcome.wall = wall_in_page(page, response)
