"""The calls of `Collection` that crawl: `crawl`, `stream`, `run`, `forum` and `forms`."""

import inspect
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Unpack, cast

from salticid.api.options import Base, CrawlOptions, StrPath, refuse_others, several
from salticid.core.errors import BusyError, SalticidError, UsageError, notify
from salticid.core.page import Link
from salticid.core.progress import Progress
from salticid.core.seeds import read_seeds
from salticid.core.text import checked_topic
from salticid.core.url import Logins, typed_url, url_key
from salticid.crawlers import registry
from salticid.crawlers.databases.export import FormRecord, form_record, result_record
from salticid.crawlers.databases.store import Forms
from salticid.crawlers.forum.selection import ListedBoard, Selection, checked_selection
from salticid.crawlers.forum.store.reading import ForumReader
from salticid.crawlers.page import Page
from salticid.crawlers.wanted import FieldNames, Samples, checked_wanted
from salticid.export.common import ItemRecord, PageRecord
from salticid.store.folder import DATABASE, reading, stored_topic, writing
from salticid.store.marks import Marks
from salticid.store.records import Records
from salticid.store.urls import Urls

if TYPE_CHECKING:
    from salticid.api.running import AsyncPageStream, PageStream
    from salticid.engine.crawler import Crawler

# Besides the registry's kinds, these have a queue or stored facts under their names.
_OTHER_NAMES = ("add", "audit", "live", "topic")


class StreamOptions(CrawlOptions, total=False):
    """Each is the keyword of `crawl` of the same name."""

    examples: str | Iterable[str]
    counterexamples: str | Iterable[str]
    seeds: StrPath | None
    provider: str | None
    retopic: bool
    link_filter: Callable[[Link], object] | None
    scorer: Callable[[Page], float] | None


class Crawling(Base):
    """Each crawl resumes when called again. On Ctrl-C it commits and raises KeyboardInterrupt."""

    def crawl(
        self,
        urls: str | Iterable[str] = (),
        topic: str | None = None,
        *,
        examples: str | Iterable[str] = (),
        counterexamples: str | Iterable[str] = (),
        seeds: StrPath | None = None,
        provider: str | None = None,
        retopic: bool = False,
        link_filter: Callable[[Link], object] | None = None,
        scorer: Callable[[Page], float] | None = None,
        **options: Unpack[CrawlOptions],
    ) -> Progress:
        """Crawl toward a topic, or without one, the given sites breadth first.

        `link_filter` says which links to follow. `scorer` gives each page a relevance from 0 to 1,
        in place of a topic.
        """
        crawler, logins, arguments = self._site_crawler(
            urls, topic, examples, counterexamples, seeds, provider, retopic, link_filter, scorer
        )
        return self._launch(crawler, options, logins, **arguments)

    def stream(
        self,
        urls: str | Iterable[str] = (),
        topic: str | None = None,
        **options: Unpack[StreamOptions],
    ) -> Generator[PageRecord, None, None]:
        """As `crawl`, but yield each page as `export pages` gives it, once it is committed.

        Leaving the loop early stops the crawl.
        """
        return self._page_stream(urls, topic, options).pages()

    def astream(
        self,
        urls: str | Iterable[str] = (),
        topic: str | None = None,
        **options: Unpack[StreamOptions],
    ) -> "AsyncPageStream":
        """As `stream`, for `async for`. Cancelling the task stops the crawl too."""
        from salticid.api.running import AsyncPageStream

        return AsyncPageStream(self._page_stream(urls, topic, options))

    def run(self, crawler: "Crawler", **options: Unpack[CrawlOptions]) -> Progress:
        """Run a `Crawler` of your own. Its rows go to `export records`."""
        from salticid.api.running import Launcher
        from salticid.engine.crawler import name_of

        _check_crawler(crawler)
        launcher = Launcher(self.path, crawler, options)
        if not launcher.seeds:
            raise UsageError(f"there is nowhere to start; {name_of(crawler)}.start yields nothing")
        return launcher.run()

    def forum(
        self,
        url: str,
        topic: str | None = None,
        *,
        boards: str | Iterable[str] = (),
        since: str | date | None = None,
        until: str | date | None = None,
        attachments: bool = False,
        provider: str | None = None,
        retopic: bool = False,
        **options: Unpack[CrawlOptions],
    ) -> Progress:
        """Collect the posts of a forum, given any page of it. A topic only sets the order.

        `boards` limits it to those and their sub-boards, and `since` and `until` to those days.
        It raises SalticidError if there is no forum, or one that is behind a login.
        """
        from salticid.crawlers.forum.crawler import ForumCrawler

        selection = checked_selection(several(boards), since, until)
        if provider:
            notify(f"A forum needs no seeds, so {_checked_provider(provider)} is not asked.")
        logins: Logins = {}
        crawler = ForumCrawler(
            typed_url(url, logins), checked_topic(topic), attachments, retopic, selection
        )
        arguments = {
            "boards": list(selection.boards),
            "since": selection.since,
            "until": selection.until,
        }
        return self._launch(
            crawler, options, logins, topic=topic, attachments=attachments, **arguments
        )

    def list_boards(self, url: str, **options: Unpack[CrawlOptions]) -> list[ListedBoard]:
        """Find a forum's boards by reading the first page of each. Nothing is stored."""
        from salticid.api.running import Launcher
        from salticid.crawlers.forum.crawler import ForumCrawler

        logins: Logins = {}
        crawler = ForumCrawler(
            typed_url(url, logins), None, False, False, Selection(lists_only=True)
        )
        with TemporaryDirectory() as scratch:
            folder = Path(scratch) / "boards"
            progress = Launcher(folder, crawler, options, logins, {}).run()
            if progress.stop_reason != "finished" or progress.failed:
                notify("Not every board could be read, so the list may lack some.")
            with reading(folder) as store:
                reader = ForumReader(store.db)
                boards = [each for forum in reader.forums() for each in reader.boards(forum["id"])]
        boards.sort(key=lambda board: board.path)
        return [ListedBoard(name=each.name, path=each.path, url=each.url) for each in boards]

    def forms(
        self,
        urls: str | Iterable[str] = (),
        topic: str | None = None,
        *,
        harvest: bool = False,
        allow_post: bool = False,
        fields: FieldNames | None = None,
        samples: Samples | None = None,
        provider: str | None = None,
        seeds: StrPath | None = None,
        retopic: bool = False,
        **options: Unpack[CrawlOptions],
    ) -> Progress:
        """Find the topic's searchable databases, and with `harvest`, query them for records.

        With `fields` or `samples`, as in `table`, each record's own page gives its columns.
        """
        from salticid.crawlers.databases.crawler import NO_SEEDS, DatabaseCrawler

        if allow_post and not harvest:
            raise UsageError("--allow-post is for a harvest; add --harvest")
        wanted = checked_wanted(fields, samples)
        if wanted and not harvest:
            raise UsageError("--fields and --sample are for a harvest; add --harvest")
        logins: Logins = {}
        crawler = DatabaseCrawler(
            seeds=_seed_urls(urls, seeds, logins),
            topic=checked_topic(topic),
            retopic=retopic,
            provider=_checked_provider(provider),
            harvest=harvest,
            allow_post=allow_post,
            wanted=wanted,
        )
        if not (crawler.seeds or crawler.topic or (self.path / DATABASE).exists()):
            raise UsageError(NO_SEEDS)
        if report := options.get("on_progress"):
            options["on_progress"] = lambda progress: report(_without_page_scores(progress))
        arguments = {"topic": topic, "provider": provider, "harvest": harvest}
        progress = self._launch(crawler, options, logins, **arguments, allow_post=allow_post)
        return _without_page_scores(progress)

    def table(
        self,
        urls: str | Iterable[str] = (),
        fields: FieldNames | None = None,
        *,
        samples: Samples | None = None,
        **options: Unpack[CrawlOptions],
    ) -> Progress:
        """Make one row of `records("records")` for each item that the sites list.

        `fields` names the columns, and `samples` pins some by a value that one item shows. Both
        are remembered. Without them, the rows have every column that the items' pages have.
        """
        from salticid.crawlers.table.crawler import NO_SEEDS, TableCrawler

        logins: Logins = {}
        wanted = checked_wanted(fields, samples)
        crawler = TableCrawler(_seed_urls(urls, None, logins), wanted)
        if not (crawler.seeds or (self.path / DATABASE).exists()):
            raise UsageError(NO_SEEDS)
        arguments = {"fields": wanted and wanted.fields, "samples": wanted and wanted.samples}
        return self._launch(crawler, options, logins, **arguments)

    def databases(self, limit: int | None = None, offset: int = 0) -> list[FormRecord]:
        """The forms that open a database, best first, each as `export forms` gives it."""
        with reading(self.path) as store:
            return list(map(form_record, Forms(store.db).databases(*_window(limit, offset))))

    def database_records(
        self, form_id: int, limit: int | None = None, offset: int = 0
    ) -> list[ItemRecord]:
        """One database's records, each as `export records` gives it."""
        with reading(self.path) as store:
            form = Forms(store.db).get(form_id)
            if form is None:
                raise SalticidError(f"{self.path} has no form {form_id}; see `export forms`")
            rows = Records(store.db).of_form(form_id, *_window(limit, offset))
            return [result_record(form, row) for row in rows]

    def mark(self, url: str, relevant: bool | None = True) -> int | None:
        """Correct the topic model, or with None take a mark back.

        It returns how many other pages became relevant or ceased to be. If a crawl is running,
        that takes the mark up, and None is returned.
        """
        from salticid.crawlers.site.crawler import COMMAND
        from salticid.crawlers.topic.trainer import apply_marks

        if not isinstance(relevant, bool | None):
            raise UsageError(f"relevant must be True, False or None, not {relevant!r}")
        key = url_key(typed_url(url))
        with reading(self.path) as store:
            if store.topic is None:
                raise SalticidError(f"{self.path} has no topic; crawl with a --topic first")
            entry = Urls(store.db, COMMAND).destination(key)
            page = store.pages.by_key(entry.candidate.key if entry else key)
            if page is None:
                raise SalticidError(
                    f"{url} is not a stored page; to learn from it, pass it to `crawl` "
                    "with --example or --counterexample"
                )
            Marks(self.path, store.topic).put(page.url, relevant)
        with suppress(BusyError), writing(self.path) as store:
            return len(apply_marks(store) - {url_key(page.url)})
        return None

    def _launch(
        self,
        crawler: "Crawler",
        options: CrawlOptions,
        logins: Logins | None = None,
        /,
        **arguments: object,
    ) -> Progress:
        """`describe` will tell the command's own `arguments`."""
        from salticid.api.running import Launcher

        return Launcher(self.path, crawler, options, logins, arguments).run()

    def _page_stream(
        self, urls: str | Iterable[str], topic: str | None, options: StreamOptions
    ) -> "PageStream":
        from salticid.api.running import PageStream

        refuse_others(options, StreamOptions.__optional_keys__)
        rest: dict[str, Any] = dict(options)
        own = {name: rest.pop(name) for name in options.keys() - CrawlOptions.__optional_keys__}
        crawler, logins, arguments = self._site_crawler(urls, topic, **own)
        return PageStream(self.path, crawler, cast(CrawlOptions, rest), logins, arguments)

    def _site_crawler(
        self,
        urls: str | Iterable[str],
        topic: str | None,
        examples: str | Iterable[str] = (),
        counterexamples: str | Iterable[str] = (),
        seeds: StrPath | None = None,
        provider: str | None = None,
        retopic: bool = False,
        link_filter: Callable[[Link], object] | None = None,
        scorer: Callable[[Page], float] | None = None,
    ) -> tuple["Crawler", Logins, dict[str, object]]:
        """The crawler for the arguments of `crawl`, and for the topic that the collection has."""
        from salticid.crawlers.site.crawler import NO_SEEDS, SiteCrawler
        from salticid.crawlers.topic.crawler import TopicCrawler

        for name, function in (("link_filter", link_filter), ("scorer", scorer)):
            if not (function is None or callable(function)):
                raise UsageError(f"{name} must be a function, not {type(function).__name__}")
        logins: Logins = {}
        starts, provider = _seed_urls(urls, seeds, logins), _checked_provider(provider)
        labels = {typed_url(url, logins): True for url in several(examples)}
        labels |= {typed_url(url, logins): False for url in several(counterexamples)}
        words = checked_topic(topic)
        arguments: dict[str, object] = {
            "topic": words,
            "examples": [url for url, is_relevant in labels.items() if is_relevant],
            "counterexamples": [url for url, is_relevant in labels.items() if not is_relevant],
            "provider": provider,
            "link_filter": link_filter,
            "scorer": scorer,
        }
        if words is not None or labels or stored_topic(self.path) is not None:
            if scorer:
                raise UsageError(
                    "a scorer takes the place of a topic; give no topic or examples, "
                    "and use a collection that has none"
                )
            crawler = TopicCrawler(
                starts, provider, link_filter, words, labels, retopic, registry.follow_topic
            )
            return crawler, logins, arguments
        if not (starts or (self.path / DATABASE).exists()):
            raise UsageError(NO_SEEDS)
        if scorer is None:
            return SiteCrawler(starts, provider, link_filter), logins, arguments
        from salticid.crawlers.topic.custom import CustomScoreCrawler

        return CustomScoreCrawler(starts, provider, link_filter, scorer), logins, arguments


def _check_crawler(crawler: object) -> None:
    """Refuse the commonest mistakes before any request is made."""
    from salticid.engine.crawler import Crawler, Scorer, name_of

    if isinstance(crawler, type) and issubclass(crawler, Crawler):
        raise UsageError(f"crawler must be an instance; write {crawler.__name__}()")
    if not isinstance(crawler, Crawler):
        raise UsageError(f"crawler must be a salticid.Crawler, not {type(crawler).__name__}")
    name = name_of(crawler)
    if not isinstance(name, str) or name in (*(k.command for k in registry.KINDS), *_OTHER_NAMES):
        raise UsageError(f"a crawler cannot be called {name!r}; give it another name")
    if not isinstance(crawler.scorer, Scorer | None):
        raise UsageError(
            f"{name}.scorer is no Scorer; to order the queue, give each Request a priority"
        )
    try:
        inspect.signature(crawler.extract).bind("page", "meta")
    except TypeError:
        raise UsageError(
            f"{name}.extract must be a @staticmethod that takes page and meta"
        ) from None


def _seed_urls(
    urls: str | Iterable[str], file: StrPath | None, logins: Logins | None = None
) -> list[str]:
    typed = [typed_url(url, logins) for url in several(urls)]
    return [*typed, *(read_seeds(Path(file), logins) if file else ())]


def _checked_provider(name: str | None) -> str | None:
    from salticid.net.providers import choose_provider

    return choose_provider(name) if name else None


def _window(limit: int | None, offset: int) -> tuple[int, int]:
    if min(limit or 0, offset) < 0:
        raise UsageError("limit and offset must be 0 or more")
    return -1 if limit is None else limit, offset


def _without_page_scores(progress: Progress) -> Progress:
    """This command is after databases, and relevant pages say nothing of how it is doing."""
    return replace(progress, relevant=None, best=())
