"""All that the requests of one server share."""

import secrets
from threading import Event

from salticid.api.browsing import Browser
from salticid.api.collection import Collection
from salticid.api.crawl_spec import ServerSettings
from salticid.api.membership import Membership
from salticid.web.crawler import Crawler
from salticid.web.reach import Reach
from salticid.web.slow_reports import SlowReports
from salticid.web.throttle import LoginThrottle


class Site:
    def __init__(self, collection: Collection, reach: Reach, house: ServerSettings) -> None:
        self.collection = collection
        self.reach = reach
        self.house = house
        self.browser = Browser(collection.path)
        self.membership = Membership(collection.path)
        self.crawler = Crawler(collection, house)
        self.live_searches: set[Event] = set()
        """What stops each one that is running."""
        self.reports = SlowReports(collection, house)
        self.throttle = LoginThrottle()
        # Only the terminal shows it, so that the first stranger to come cannot become the owner.
        self.owner_key = secrets.token_urlsafe(16)
        # Cookies ignore ports, and one machine may serve several collections.
        self.cookie = f"salticid-{reach.port}"

    def needs_owner(self) -> bool:
        return self.reach.is_shared and self.membership.owner() is None

    def takes_registrations(self) -> bool:
        return not self.reach.is_shared or (not self.needs_owner() and self.membership.is_open())
