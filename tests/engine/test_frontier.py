import sqlite3

from hypothesis import given
from hypothesis import strategies as st

from salticid.engine.frontier import Frontier
from salticid.model.crawl import Candidate
from salticid.store import schema
from salticid.store.urls import Urls
from salticid.strategy.base import Strategy

HOSTS = ["a.org", "b.org", "c.org"]
STEPS = st.tuples(
    st.sampled_from(["add", "add", "add", "rescore", "fetch", "retry", "restart"]),
    st.sampled_from(HOSTS),
    st.integers(0, 50),
)


class FixedScores(Strategy):
    def appraise(self, candidates):
        pass


@given(st.lists(STEPS, min_size=30, max_size=120))
def test_each_host_always_offers_its_best_however_little_memory_there_is(steps):
    db = sqlite3.connect(":memory:")
    schema.create(db)
    urls = Urls(db, "crawl")
    frontier = Frontier(urls, FixedScores(), run=1, room=4)
    queued = {host: {} for host in HOSTS}
    for key, (step, host, score) in enumerate(steps):
        best = frontier.peek(host)
        assert (best and best.score) == max(queued[host].values(), default=None)
        if step == "add":
            frontier.add([Candidate(key, f"http://{host}/{key}", score=score)])
            queued[host][key] = score
        elif step == "restart":
            frontier.save()
            frontier = Frontier(urls, FixedScores(), run=1, room=4)
        elif step == "rescore" and best:
            best.score = queued[host][best.key] = score
            frontier.update([best])
        elif step == "retry" and best:
            frontier.take(best)
            assert frontier.peek(host) is not best
            frontier.give_back(best)
        elif best:
            frontier.take(best)
            frontier.settle(best, "fetched")
            del queued[host][best.key]
        frontier.tidy()
        assert frontier.size == sum(map(len, queued.values()))
