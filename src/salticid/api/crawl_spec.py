"""A crawl of any kind, as a browser or an assistant may ask for it.

An order names no file, proxy or private network: those are for whoever starts the server.
"""

from typing import Literal, NamedTuple, Unpack, cast

from pydantic import BaseModel, ConfigDict, Field

from salticid.api.base import StrPath, refuse_others
from salticid.api.collection import Collection
from salticid.api.options import CrawlOptions, InspectOptions, settings_from
from salticid.core.errors import UsageError
from salticid.core.progress import Progress
from salticid.net.providers import choose_provider

Kind = Literal["crawl", "forum", "forms"]


class ServerOptions(InspectOptions, total=False):
    """Each holds for every crawl that a server is asked for."""

    blocklist: StrPath | None
    allow_private: bool
    provider: str | None


class ServerSettings(NamedTuple):
    """What whoever started the server chose for all its crawls."""

    options: CrawlOptions
    provider: str | None = None

    @staticmethod
    def checked(given: ServerOptions) -> "ServerSettings":
        """A mistake is told now, and not at the first crawl."""
        refuse_others(given, ServerOptions.__optional_keys__)
        options = given.copy()
        provider = options.pop("provider", None)
        house = ServerSettings(cast(CrawlOptions, options), provider and choose_provider(provider))
        settings_from(house.options)
        return house

    def plus(self, **options: Unpack[CrawlOptions]) -> "ServerSettings":
        return ServerSettings(self.options | options, self.provider)


class CrawlSpec(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_max_length=10_000)

    kind: Kind = Field(
        default="crawl", description="`crawl` for pages, `forum`, or `forms` for databases."
    )
    urls: list[str] = Field(default=[], description="Where to start. A forum takes exactly one.")
    topic: str | None = Field(default=None, description="By default, the collection's.")
    retopic: bool = Field(default=False, description="Rescore a collection that has another topic.")
    max_pages: int | None = Field(default=None, ge=1, description="At most so many page requests.")
    max_time: str | None = Field(default=None, description="Such as `30m` or `2h`.")
    max_depth: int | None = Field(
        default=None, ge=0, description="At most so many links from a seed."
    )
    delay: float | None = Field(
        default=None, ge=0, description="Seconds between requests to one host."
    )
    same_site: bool = Field(default=False, description="Stay on the seeds' sites.")
    include: list[str] = Field(default=[], description="Follow only URLs like these globs.")
    exclude: list[str] = Field(default=[], description="Follow no URL like these globs.")
    refresh: bool = Field(default=False, description="Revisit for what is new or changed.")
    retry_failed: bool = Field(default=False, description="Try again what failed or was blocked.")
    attachments: bool = Field(default=False, description="For `forum`: fetch attached files too.")
    harvest: bool = Field(
        default=False, description="For `forms`: query the databases for records."
    )

    def run(self, collection: Collection, house: ServerSettings) -> Progress:
        """It blocks until the crawl stops."""
        options, provider = house.options | self._options(), house.provider
        if self.kind == "crawl":
            return collection.crawl(
                self.urls, self.topic, retopic=self.retopic, provider=provider, **options
            )
        if self.kind == "forms":
            return collection.forms(
                self.urls,
                self.topic,
                retopic=self.retopic,
                harvest=self.harvest,
                provider=provider,
                **options,
            )
        if len(self.urls) != 1:
            raise UsageError("a forum takes one address; give any page of it")
        return collection.forum(
            self.urls[0], self.topic, retopic=self.retopic, attachments=self.attachments, **options
        )

    def _options(self) -> CrawlOptions:
        options = CrawlOptions(
            max_pages=self.max_pages,
            max_time=self.max_time,
            max_depth=self.max_depth,
            same_site=self.same_site,
            include=self.include,
            exclude=self.exclude,
            refresh=self.refresh,
            retry_failed=self.retry_failed,
        )
        if self.delay is not None:
            options["delay"] = self.delay
        return options
