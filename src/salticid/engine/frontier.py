"""The queue. All of it is on disk; the best of it is also in memory, in a heap for each host."""

import heapq
from collections.abc import Iterable, Sequence
from itertools import count

from salticid.core.crawl import FIRST, Candidate
from salticid.core.url import host_of
from salticid.engine.crawler import Scorer
from salticid.store.urls import State, Urls

SHORTLIST = 10_000
_FEWEST_LOADED = 6
_NOTHING = float("-inf")


class HostQueue:
    """One host's queue."""

    __slots__ = ("best_on_disk", "heap")

    def __init__(self, best_on_disk: float = _NOTHING) -> None:
        self.heap: list[tuple[float, int, int]] = []
        """Negated score, arrival and key. An entry may be out of date."""
        self.best_on_disk = best_on_disk
        """No candidate that is on disk alone scores more."""


class Frontier:
    """The URLs that wait. Each stays queued on disk until it is settled, so a kill loses none."""

    def __init__(self, urls: Urls, scorer: Scorer, run: int, room: int = SHORTLIST) -> None:
        self._urls = urls
        self._scorer = scorer
        self._run = run
        self._room = room
        self._loaded: dict[int, Candidate] = {}
        self._taken: set[int] = set()
        self._unsaved: set[int] = set()
        self._reranked = False
        self._arrivals = count()
        self._pushes = 0
        queues = urls.host_queues()
        self._queues = {host: HostQueue(best) for host, best, _ in queues}
        self.size = sum(waiting for _, _, waiting in queues)
        self.changed_hosts = set(self._queues)
        """The hosts whose best score may have changed. The scheduler empties it."""

    def loaded(self, key: int) -> Candidate | None:
        return self._loaded.get(key)

    def is_taken(self, key: int) -> bool:
        return key in self._taken

    def add(self, candidates: Sequence[Candidate]) -> None:
        """Queue candidates that were not queued."""
        self._urls.put(candidates)
        self.size += len(candidates)
        # A selective scorer may yet raise a score, but only of a candidate in memory.
        self._hold(candidates if self._scorer.selective else filter(self._is_due, candidates))

    def update(self, candidates: Sequence[Candidate]) -> None:
        """Take note that queued candidates have changed."""
        self._unsaved.update(candidate.key for candidate in candidates)
        self._hold(candidates)

    def best_score(self, host: str) -> float | None:
        queue = self._queues.get(host)
        if queue is None:
            return None
        top = self._top(queue)
        best = max(top.score if top else _NOTHING, queue.best_on_disk)
        if best == _NOTHING:
            del self._queues[host]
            return None
        return best

    def peek(self, host: str) -> Candidate | None:
        queue = self._queues.get(host)
        if queue is None:
            return None
        top = self._top(queue)
        if queue.best_on_disk > (top.score if top else _NOTHING):
            self._load(host, queue)
            top = self._top(queue)
        return top

    def take(self, candidate: Candidate) -> None:
        """Hand a candidate out, until it is settled or given back."""
        self._taken.add(candidate.key)
        self.changed_hosts.add(host_of(candidate.url))

    def give_back(self, candidate: Candidate) -> None:
        self._taken.discard(candidate.key)
        self.update([candidate])

    def settle(
        self,
        candidate: Candidate,
        state: State,
        reason: str | None = None,
        detail: str | None = None,
    ) -> None:
        """Take a candidate off the queue, and record its final state."""
        self._taken.discard(candidate.key)
        self._loaded.pop(candidate.key, None)
        self.changed_hosts.add(host_of(candidate.url))
        self.size -= 1
        self._urls.put([candidate], state, reason, detail, self._run)

    def warm_up(self) -> None:
        """Load the best queues of an earlier run, so that the scorer can rank them."""
        queues = sorted(self._queues.items(), key=lambda item: -item[1].best_on_disk)
        for host, queue in queues:
            if len(self._loaded) >= self._room // 2:
                break
            self._load(host, queue, max(16, self._room // 2 // len(queues)))

    def rerank(self) -> None:
        self._scorer.rerank([each for each in self._waiting() if each.score < FIRST])
        self._reranked = True
        self._rebuild_heaps()

    def tidy(self) -> None:
        """Keep memory bounded, by leaving the worst candidates on disk alone."""
        if len(self._loaded) - len(self._taken) > self._room:
            self._spill(self._room * 2 // 3)
        elif self._pushes > 4 * self._room:
            self._rebuild_heaps()

    def save(self, with_scores: bool = False) -> None:
        """Write what changed. Scores from reranking can be made again, so they can wait."""
        keys = self._loaded.keys() if with_scores and self._reranked else self._unsaved
        self._urls.put(self._loaded[key] for key in keys if key in self._loaded)
        self._unsaved.clear()

    def _is_due(self, candidate: Candidate) -> bool:
        """Whether a candidate's turn comes before its host's queue is next loaded from disk."""
        queue = self._queues.get(host_of(candidate.url))
        return queue is None or candidate.score > queue.best_on_disk

    def _waiting(self) -> list[Candidate]:
        return [each for key, each in self._loaded.items() if key not in self._taken]

    def _hold(self, candidates: Iterable[Candidate]) -> None:
        for candidate in candidates:
            self._loaded[candidate.key] = candidate
            host = host_of(candidate.url)
            queue = self._queues.get(host) or self._queues.setdefault(host, HostQueue())
            heapq.heappush(queue.heap, (-candidate.score, next(self._arrivals), candidate.key))
            self.changed_hosts.add(host)
            self._pushes += 1

    def _top(self, queue: HostQueue) -> Candidate | None:
        while queue.heap:
            negated, arrival, key = queue.heap[0]
            candidate = self._loaded.get(key)
            if candidate is None or key in self._taken:
                heapq.heappop(queue.heap)
            elif candidate.score != -negated:
                heapq.heapreplace(queue.heap, (-candidate.score, arrival, key))
            else:
                return candidate
        return None

    def _load(self, host: str, queue: HostQueue, most: int | None = None) -> None:
        most = most or max(_FEWEST_LOADED, self._room // 8 // len(self._queues))
        found = self._urls.best(host, most + 1, but=self._loaded)
        queue.best_on_disk = found.pop().score if len(found) > most else _NOTHING
        self._scorer.score_all([each for each in found if each.score < FIRST])
        self._reranked |= self._scorer.selective
        self._hold(found)
        self.changed_hosts.add(host)

    def _spill(self, keep: int) -> None:
        spilled = sorted(self._waiting(), key=lambda each: -each.score)[keep:]
        self._urls.put(each for each in spilled if self._reranked or each.key in self._unsaved)
        for candidate in spilled:
            del self._loaded[candidate.key]
            self._unsaved.discard(candidate.key)
            queue = self._queues[host_of(candidate.url)]
            queue.best_on_disk = max(queue.best_on_disk, candidate.score)
        self._rebuild_heaps()

    def _rebuild_heaps(self) -> None:
        for queue in self._queues.values():
            queue.heap.clear()
        self._hold(self._waiting())
        self._pushes = 0
