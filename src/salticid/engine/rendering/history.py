"""What the browser has added on each site, and so where it is worth using."""

import msgspec
from msgspec import Struct

from salticid.core.url import host_of
from salticid.engine.scope import site_name
from salticid.store.runs import Facts

_FACT = "scripts.gains"
_TRIALS = 3
_TRIALS_PER_GAIN = 10


class _Score(Struct):
    gains: int = 0
    misses: int = 0

    @property
    def has_credit(self) -> bool:
        return self.misses < _TRIALS + _TRIALS_PER_GAIN * self.gains


class _Site(Struct):
    shells: _Score = msgspec.field(default_factory=_Score)
    others: _Score = msgspec.field(default_factory=_Score)


class RenderHistory:
    """Shells are tried on every site; its other pages only once a shell has gained."""

    def __init__(self, facts: Facts, forget: bool) -> None:
        self._facts = facts
        self._sites = msgspec.convert(facts.get(_FACT, {}), dict[str, _Site])
        if forget:
            self._sites = {name: _Site(site.shells) for name, site in self._gaining().items()}
        self.sites = set(self._gaining())
        """Those on which it has added content."""

    def is_worth_trying(self, url: str, is_shell: bool) -> bool:
        site = self._sites.get(site_name(host_of(url)))
        if site is None:
            return is_shell
        if is_shell:
            return site.shells.has_credit
        return site.shells.gains > 0 and site.others.has_credit

    def learn(self, url: str, is_shell: bool, has_gained: bool) -> None:
        name = site_name(host_of(url))
        site = self._sites.setdefault(name, _Site())
        score = site.shells if is_shell else site.others
        if has_gained:
            score.gains += 1
            self.sites.add(name)
        else:
            score.misses += 1
        self._facts.put(_FACT, self._sites)

    def _gaining(self) -> dict[str, _Site]:
        return {name: site for name, site in self._sites.items() if site.shells.gains}
