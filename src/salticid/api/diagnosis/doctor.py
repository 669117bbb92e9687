"""`doctor`: whether this installation works, and what a crawl would meet at a URL."""

from threading import Event
from typing import Unpack, cast

from salticid.api.diagnosis import machine, site
from salticid.api.options import (
    CrawlOptions,
    RequestOptions,
    StrPath,
    collection_path,
    refuse_others,
    settings_from,
)
from salticid.api.running import run_on_thread
from salticid.core.checks import Check
from salticid.core.url import Logins, typed_url


def doctor(
    url: str | None = None, *, collection: StrPath | None = None, **options: Unpack[RequestOptions]
) -> list[Check]:
    """Check this installation, and give the remedy for each fault. Nothing is changed.

    With a URL, read its robots.txt, request it once, and say what a crawl would meet there.
    """
    refuse_others(options, RequestOptions.__optional_keys__)
    logins: Logins = {}
    target = None if url is None else typed_url(url, logins)

    async def examine() -> list[Check]:
        proxy = await machine.check_proxy(options.get("proxy"))
        checks = [
            machine.check_sqlite(),
            machine.check_certificates(),
            proxy,
            await machine.check_browser(),
            *machine.check_models(),
            machine.check_disk(collection_path(collection)),
        ]
        if target is None:
            return checks
        if proxy["state"] == "fault":
            return [*checks, site.NOT_ASKED]
        settings = settings_from(cast(CrawlOptions, options), logins)
        return [*checks, *await site.check_site(target, settings)]

    return run_on_thread(examine, Event())
