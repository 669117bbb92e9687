"""`analyze` and `inspect`: what salticid sees in one page."""

from collections.abc import Mapping
from datetime import datetime
from functools import cached_property
from mimetypes import guess_type
from pathlib import Path
from threading import Event
from typing import Unpack, cast

from salticid.api.base import StrPath, notify, refuse_others
from salticid.api.options import CrawlOptions, InspectOptions, settings_from
from salticid.core.errors import SalticidError, UsageError
from salticid.core.fetch import Response
from salticid.core.limits import DOCUMENT_BYTES, MEGABYTE
from salticid.core.settings import Render
from salticid.core.text import checked_topic
from salticid.core.url import typed_url, url_key
from salticid.crawlers.databases.forms.model import Form
from salticid.net.browser.base import NoBrowserError, find_chromium
from salticid.page.blocking.responses import wall_in_page
from salticid.page.page import ParsedPage
from salticid.page.responses import content_of, parse
from salticid.page.shells import has_scripts, is_shell
from salticid.store.folder import reading

_FILE_ENDINGS = (".html", ".htm", ".xhtml", ".pdf", ".txt")


class Page(ParsedPage):
    """A page, as `analyze` gives it. Each attribute is worked out when it is first read."""

    _topic: str | None = None

    @cached_property
    def relevance(self) -> float | None:
        """From 0 to 1 against the topic; 0.5 or more is relevant. None without a topic."""
        if self._topic is None:
            return None
        from salticid.crawlers.topic.topic import page_relevance
        from salticid.ml.encoder import load_encoder

        return page_relevance(self._topic, load_encoder(notify), self.url, self.title, self.text)

    @cached_property
    def forms(self) -> list[Form]:
        """In document order. With a topic, each has a relevance."""
        from salticid.crawlers.databases.forms import read_forms

        forms = read_forms(self.document) if self.document else []
        if self._topic and forms:
            from salticid.crawlers.databases.forms.relevance import form_relevance
            from salticid.ml.encoder import load_encoder

            encoder = load_encoder(notify)
            for form in forms:
                form.relevance = form_relevance(self._topic, encoder, form, self.title, self.text)
        return forms


def analyze(
    html: str | bytes,
    url: str,
    topic: str | None = None,
    *,
    headers: Mapping[str, str] | None = None,
    fetched_at: datetime | str | None = None,
) -> Page:
    """Read HTML, a PDF or plain text that came from `url`. Nothing is fetched."""
    if isinstance(fetched_at, str):
        fetched_at = datetime.fromisoformat(fetched_at)
    page = Page(html, url, headers, fetched_at)
    page._topic = checked_topic(topic)
    return page


def inspect(
    source: StrPath,
    topic: str | None = None,
    *,
    collection: StrPath | None = None,
    **options: Unpack[InspectOptions],
) -> Page:
    """Analyze a file, or a URL: the copy in `collection` if there is one, or else a fresh one."""
    refuse_others(options, InspectOptions.__optional_keys__)
    if not isinstance(source, str) or _names_a_file(source):
        if options.get("render") == "always":
            raise UsageError("a file's scripts are never run; give the page's URL to --render it")
        return _read_file(Path(source), topic)
    url = typed_url(source)
    response = _stored(Path(collection), url) if collection else None
    response = response or _fetched(url, options)
    return analyze(
        content_of(response),
        response.url,
        topic,
        headers=response.header_map(),
        fetched_at=response.fetched_at,
    )


def _names_a_file(source: str) -> bool:
    if "://" in source:
        return False
    first, slash, _ = source.partition("/")
    if slash:
        return "." not in first.strip(".") + ("." if ":" in first else "") or Path(first).exists()
    return source.lower().endswith(_FILE_ENDINGS) or Path(source).exists()


def _read_file(path: Path, topic: str | None) -> Page:
    try:
        with path.open("rb") as file:
            body = file.read(DOCUMENT_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}; check the path") from None
    if len(body) > DOCUMENT_BYTES:
        raise SalticidError(f"{path} is over the limit of {DOCUMENT_BYTES // MEGABYTE} MB")
    media_type = guess_type(path.name)[0]
    headers = {"content-type": media_type} if media_type else None
    return analyze(body, path.resolve().as_uri(), topic, headers=headers)


def _stored(collection: Path, url: str) -> Response | None:
    with reading(collection) as store:
        page = store.pages.by_key(url_key(url))
        return store.archive.read(page.response) if page else None


def _fetched(url: str, options: InspectOptions) -> Response:
    from salticid.engine.single import fetch_one
    from salticid.engine.thread import run_on_thread

    settings, stop = settings_from(cast(CrawlOptions, options)), Event()
    served = run_on_thread(lambda: fetch_one(url, settings.manners), stop)
    if not _wants_browser(served, settings.render):
        return served
    from salticid.engine.rendering.single import render_one

    return run_on_thread(lambda: render_one(url, settings, stop, notify), stop) or served


def _wants_browser(served: Response, render: Render) -> bool:
    page = parse(served)
    if render == "never" or wall_in_page(page, served):
        return False
    if render == "always":
        return has_scripts(page)
    if not is_shell(page):
        return False
    try:
        find_chromium()
    except NoBrowserError as error:
        notify(f"Scripts seem to make this page's content, but no browser can run them: {error}.")
        return False
    return True
