"""The frontier against a simple model, with little memory, reopening and kills."""

import sqlite3
from copy import copy

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from salticid.core.crawl import Candidate
from salticid.core.url import host_of, url_key
from salticid.engine.crawler import Scorer
from salticid.engine.frontier import Frontier
from salticid.store import schema
from salticid.store.urls import Urls

HOSTS = ["a.org", "b.org", "c.org"]
ANY_HOST, SCORES = st.sampled_from(HOSTS), st.integers(-5, 30)


class FixedScores(Scorer):
    def score_all(self, candidates):
        pass

    def rerank(self, candidates):
        pass


class FrontierMachine(RuleBasedStateMachine):
    """The model is two dictionaries by URL: the scores of the queued, the states of the rest."""

    def __init__(self):
        super().__init__()
        self.db = sqlite3.connect(":memory:", isolation_level=None)
        schema.create(self.db, "")
        self.queued, self.settled = {}, {}
        self.committed = {}, {}
        self.met = []
        self.open()

    def teardown(self):
        self.db.close()

    def open(self):
        self.db.execute("BEGIN")
        self.urls = Urls(self.db, "crawl")
        self.frontier = Frontier(self.urls, FixedScores(), run=1, room=4)
        self.taken = []

    def best_waiting(self, host):
        out = {candidate.url for candidate in self.taken}
        waiting = (url for url in self.queued if host_of(url) == host and url not in out)
        return max(map(self.queued.get, waiting), default=None)

    def peek(self, host):
        best = self.frontier.peek(host)
        assert (best and best.score) == self.best_waiting(host)
        if best:
            assert (host_of(best.url), self.queued[best.url]) == (host, best.score)
            assert not self.frontier.is_taken(best.key)
        return best

    @rule(links=st.lists(st.tuples(ANY_HOST, SCORES), min_size=1, max_size=9))
    def add(self, links):
        new = {f"http://{host}/{len(self.met) + at}": s for at, (host, s) in enumerate(links)}
        self.frontier.add([Candidate(url_key(url), url, score=new[url]) for url in new])
        self.queued |= new
        self.met += new

    @precondition(lambda self: self.queued)
    @rule(choice=st.integers(0, 99), score=SCORES)
    def rescore(self, choice, score):
        """As when a second link to a URL is met, whether it is in memory or not."""
        url = list(self.queued)[choice % len(self.queued)]
        key = url_key(url)
        if not self.frontier.is_taken(key):
            candidate = self.frontier.loaded(key) or self.urls.get(key).candidate
            candidate.score = self.queued[url] = score
            self.frontier.update([candidate])

    @rule(host=ANY_HOST, count=st.integers(1, 4))
    def take(self, host, count):
        for _ in range(count):
            if best := self.peek(host):
                self.frontier.take(best)
                self.taken.append(best)

    @precondition(lambda self: self.taken)
    @rule()
    def give_back(self):
        self.frontier.give_back(self.taken.pop(0))

    @precondition(lambda self: self.taken)
    @rule(state=st.sampled_from(["fetched", "failed", "redirected"]))
    def settle(self, state):
        self.conclude(self.taken.pop(), state)

    @rule(host=ANY_HOST)
    def skip(self, host):
        if best := self.peek(host):
            self.conclude(best, "skipped")

    def conclude(self, candidate, state):
        self.frontier.settle(candidate, state)
        del self.queued[candidate.url]
        self.settled[candidate.url] = state

    @rule()
    def spill(self):
        self.frontier.tidy()

    @rule()
    def rerank(self):
        self.frontier.rerank()

    @rule()
    def commit(self):
        self.frontier.save()
        self.db.execute("COMMIT")
        self.db.execute("BEGIN")
        self.committed = copy(self.queued), copy(self.settled)

    @rule(is_kill=st.booleans(), warms_up=st.booleans())
    def reopen(self, is_kill, warms_up):
        if not is_kill:
            self.commit()
        self.db.execute("ROLLBACK")
        self.queued, self.settled = map(copy, self.committed)
        self.open()
        found = self.urls.find([url_key(url) for url in self.met])
        states = {entry.candidate.url: entry.state for entry in found}
        assert states == dict.fromkeys(self.queued, "queued") | self.settled
        if warms_up:
            self.frontier.warm_up()

    @rule()
    def drain(self):
        for host in HOSTS:
            while best := self.peek(host):
                self.conclude(best, "fetched")
        assert self.queued.keys() == {candidate.url for candidate in self.taken}

    @invariant()
    def no_work_is_hidden_from_the_scheduler(self):
        assert self.frontier.size == len(self.queued)
        for host in HOSTS:
            if (best := self.best_waiting(host)) is not None:
                assert self.frontier.best_score(host) >= best


TestFrontier = FrontierMachine.TestCase
TestFrontier.settings = settings(max_examples=40, stateful_step_count=40)
