"""Acting on challenges, login walls and pages that say they are missing."""

from salticid.engine.mission import Mission
from salticid.engine.scheduler import Trouble
from salticid.model.crawl import Candidate
from salticid.model.fetch import Outcome
from salticid.model.url import host_of


class Walls:
    def __init__(self, mission: Mission) -> None:
        self._parts = mission.parts

    def intercept(self, candidate: Candidate, outcome: Outcome) -> bool:
        """Sees every response. True if it was a wall, and the candidate has been dealt with."""
        if outcome.wall is None:
            return False
        candidate.attempts = 0
        self._parts.frontier.give_back(candidate)
        trouble = Trouble("it answers with a challenge for browsers", blocked=True)
        self._parts.scheduler.set_aside(host_of(candidate.url), trouble)
        return True

    def notes(self) -> list[str]:
        """What the user should know at the end of the run."""
        return []
