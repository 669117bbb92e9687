"""What is stored of a run's options, for `describe`. It holds no secret and no local path."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from pathlib import Path

from salticid.core.settings import Settings
from salticid.engine.request import Request

_URLS_KEPT = 20
_ONLY_WHETHER = ("cookies", "headers", "proxy", "ray", "contact", "link_filter", "scorer")
_LEFT_OUT = ("stop", "on_progress", "netrc", "trust_seeds")
_DEFAULTS = {"render": "auto"}


def recorded_options(
    given: Mapping[str, object], settings: Settings, seeds: Sequence[Request]
) -> dict[str, object]:
    """The options by their Python names, but for those left as they are by default."""
    recorded: dict[str, object] = {}
    if urls := [seed.url for seed in seeds if seed.source == "seed"]:
        recorded["urls"] = urls[:_URLS_KEPT]
    if len(urls) > _URLS_KEPT:
        recorded["url_count"] = len(urls)
    # The pace is told even if it is the default, and the globs may have come from an iterator.
    bounds, delay = settings.bounds, settings.http_settings.delay
    settled = {"delay": delay, "include": bounds.include, "exclude": bounds.exclude}
    for name, value in {**given, **settled}.items():
        is_default = value is False or value in (None, (), [], {}, _DEFAULTS.get(name))
        if not is_default and name not in _LEFT_OUT:
            recorded[name] = _recorded(name, value)
    if settings.secrets.logins:
        recorded["login"] = True
    return recorded


def _recorded(name: str, value: object) -> object:
    if name in _ONLY_WHETHER:
        return True
    if name == "blocklist":
        return Path(str(value)).name
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return [f"{key}={each}" for key, each in value.items()]
    if isinstance(value, Iterable) and not isinstance(value, str):
        return list(map(str, value))
    return value
