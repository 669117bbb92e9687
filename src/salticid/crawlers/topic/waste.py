"""Requests that bring nothing: which URLs to expect them from, and when to give up."""

from collections import deque
from collections.abc import Container

import numpy as np

from salticid.crawlers.topic.records import Records
from salticid.ml.url_features import GROUP_SLOTS, URL_GROUPS
from salticid.ml.vectors import Floats

_LOW_YIELD = 0.02
_LEAST_PATIENCE = 200
_MOST_PATIENCE = 1000
_BENEFIT_OF_DOUBT = 3
_LOCAL_GROUPS = [URL_GROUPS.index(name) for name in ("host", "parent_folder", "folder")]


class Misses:
    """How often a host or folder answered with an error or a duplicate in this run."""

    def __init__(self) -> None:
        self._requests = np.zeros(GROUP_SLOTS, np.float32)
        self._misses = np.zeros(GROUP_SLOTS, np.float32)

    def count(self, link: Records, missed: bool) -> None:
        groups = link["groups"][0, _LOCAL_GROUPS]
        self._requests[groups] += 1
        self._misses[groups] += missed

    def chance_of_page(self, links: Records) -> Floats:
        groups = links["groups"].T[_LOCAL_GROUPS]
        rates = self._misses.take(groups) / (self._requests.take(groups) + _BENEFIT_OF_DOUBT)
        chances: Floats = 1 - rates.max(axis=0)
        return chances


class StopRule:
    """The yield has run out when under 2% of the latest requests brought a relevant page."""

    def __init__(self) -> None:
        self._latest: deque[int] = deque(maxlen=_MOST_PATIENCE)
        self._requests = 0

    def count(self, key: int) -> None:
        self._latest.append(key)
        self._requests += 1

    def has_run_out(self, relevant: Container[int]) -> bool:
        # The longer a crawl has paid, the longer a dry spell it may cross.
        patience = min(max(_LEAST_PATIENCE, self._requests // 3), _MOST_PATIENCE)
        if self._requests < patience:
            return False
        found = sum(key in relevant for key in list(self._latest)[-patience:])
        return found < _LOW_YIELD * patience
