"""Search providers, which give a crawl its first pages."""

import os

from salticid.core.errors import UsageError
from salticid.core.settings import HttpSettings
from salticid.net.providers import brave, commoncrawl, mediawiki, searxng
from salticid.net.providers.base import Provider

_PROVIDERS: dict[str, type[Provider]] = {
    "searxng": searxng.SearXNG,
    "brave": brave.Brave,
    "mediawiki": mediawiki.MediaWiki,
    "commoncrawl": commoncrawl.CommonCrawl,
}


def choose_provider(name: str | None) -> str:
    """The provider that was named, or else one that is set up, or else one that needs nothing."""
    if name is None:
        set_up = {"searxng": searxng.SearXNG.url_variable, "brave": brave.KEY_VARIABLE}
        return next((each for each in set_up if os.environ.get(set_up[each])), "mediawiki")
    if name.lower() not in _PROVIDERS:
        raise UsageError(f"there is no provider {name!r}; choose from {', '.join(_PROVIDERS)}")
    return name.lower()


def open_provider(name: str | None, settings: HttpSettings) -> Provider:
    """Nothing is requested yet, and nothing needs closing."""
    return _PROVIDERS[choose_provider(name)](settings)
