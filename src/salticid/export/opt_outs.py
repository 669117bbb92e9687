"""`--allowed-for`: which addresses a publisher has opted out of a use."""

from salticid.core.errors import SalticidError, UsageError, notify
from salticid.core.opt_outs import USES
from salticid.core.settings import USER_AGENT
from salticid.core.text import counted
from salticid.core.url import host_of, origin_of, url_key
from salticid.net.robots import Robots
from salticid.page.page import ParsedPage, parse
from salticid.store.folder import Store


class OptedOut:
    """Holds the URLs that are not allowed for one use.

    A post or a record whose own address is no stored page counts if any page of its host does.
    """

    def __init__(self, store: Store, use: str) -> None:
        if use not in USES:
            raise UsageError(f"--allowed-for must be one of {', '.join(USES)}, not {use!r}")
        self._store = store
        self._sites: dict[str, Robots] = {}
        self._by_key: dict[int, bool] = {}
        self._hosts: set[str] = set()
        for key, url, response, uses in store.pages.opt_outs():
            is_refused = use in (self._from_archive(url, response) if uses is None else uses)
            self._by_key[key] = is_refused
            if is_refused:
                self._hosts.add(host_of(url))
        if use != "search" and (unread := store.hosts.without_tdm_file()):
            notify(
                f"The tdmrep.json of {counted(len(unread), 'site')} is unread, so some opt-outs "
                "may be missed. Run the crawl again with --max-time in place of --max-pages."
            )

    def __contains__(self, url: object) -> bool:
        if not (self._hosts and isinstance(url, str)):
            return False
        return self._by_key.get(url_key(url), host_of(url) in self._hosts)

    def _from_archive(self, url: str, response: int) -> set[str]:
        """For a page that was stored before opt-outs were recorded."""
        try:
            page = parse(self._store.archive.read(response), ParsedPage)
            uses, waives_tdm = set(page.opt_outs), page.tdm_reserved is False
        except SalticidError:
            return set(USES)  # nothing shows that it is allowed
        if not url.startswith("http"):
            return uses
        if (origin := origin_of(url)) not in self._sites:
            text, tdm_file, _ = self._store.hosts.robots(origin) or ("", None, 0.0)
            self._sites[origin] = Robots(text, USER_AGENT, tdm_file)
        return uses | self._sites[origin].opt_outs.of(url, waives_tdm)
