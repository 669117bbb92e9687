"""A crawl of any kind, as a client of `serve` or `mcp` may ask for it.

A client cannot name a file, a proxy or a private network. Only whoever starts the server can.
"""

from typing import Any, Literal, NamedTuple, Unpack, cast

from pydantic import BaseModel, ConfigDict, Field

from salticid.api.collection import Collection
from salticid.api.options import CrawlOptions, InspectOptions, StrPath, refuse_others, settings_from
from salticid.api.running import check_links
from salticid.core.errors import UsageError
from salticid.core.progress import Progress
from salticid.net.providers import choose_provider

Kind = Literal["crawl", "forum", "forms", "table"]


class ServerOptions(InspectOptions, total=False):
    """The options of `serve` and `mcp` that apply to every crawl that they run."""

    blocklist: StrPath | None
    allow_private: bool
    provider: str | None


class ServerSettings(NamedTuple):
    """A server's options, checked, as its crawls take them."""

    options: CrawlOptions
    provider: str | None = None

    @staticmethod
    def checked(given: ServerOptions) -> "ServerSettings":
        """Check the options now, so that a mistake does not wait for the first crawl."""
        # A client chooses the hosts, so it would get the headers and use the machine's logins.
        refuse_others(given, ServerOptions.__optional_keys__ - {"headers"})
        options = given.copy()
        options.setdefault("netrc", False)
        provider = options.pop("provider", None)
        provider = provider and choose_provider(provider)
        settings = ServerSettings(cast(CrawlOptions, options), provider)
        settings_from(settings.options)
        return settings

    def plus(self, **options: Unpack[CrawlOptions]) -> "ServerSettings":
        return ServerSettings(self.options | options, self.provider)


class CrawlSpec(BaseModel):
    """A request for a crawl."""

    model_config = ConfigDict(extra="forbid", frozen=True, str_max_length=10_000)

    kind: Kind | Literal["audit"] = Field(
        default="crawl",
        description="`crawl` for pages, `forum`, `forms`, `table`, or `audit` to check links.",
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
    boards: list[str] = Field(default=[], description="For `forum`: only these boards.")
    since: str | None = Field(default=None, description="For `forum`: the first day.")
    until: str | None = Field(default=None, description="For `forum`: the last day.")
    attachments: bool = Field(default=False, description="For `forum`: fetch attached files too.")
    harvest: bool = Field(
        default=False, description="For `forms`: query the databases for records."
    )
    fields: str | None = Field(default=None, description="For `table`: its columns, with commas.")
    samples: list[str] = Field(default=[], description="For `table`: each like `price=19.99`.")

    def run(self, collection: Collection, settings: ServerSettings) -> Progress:
        """Run the crawl, and return when it stops."""
        of_forum = {"boards", "since", "until", "attachments"}
        not_options = {"kind", "urls", "harvest", "fields", "samples", *of_forum}
        given = self.model_dump(exclude=not_options, exclude_none=True)
        options: dict[str, Any] = {**settings.options, **given}
        provider = settings.provider
        if self.kind == "audit":
            return check_links(collection.path, settings.options)
        if self.kind == "crawl":
            return collection.crawl(self.urls, provider=provider, **options)
        if self.kind == "table":
            options = {name: each for name, each in options.items() if "topic" not in name}
            return collection.table(self.urls, self.fields, samples=self.samples, **options)
        if self.kind == "forms":
            return collection.forms(self.urls, harvest=self.harvest, provider=provider, **options)
        if len(self.urls) != 1:
            raise UsageError("a forum takes one address; give any page of it")
        return collection.forum(self.urls[0], **self.model_dump(include=of_forum), **options)
