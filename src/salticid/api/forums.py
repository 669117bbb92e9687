"""`Collection.forum`."""

from typing import Unpack

from salticid.api.base import Base, notify
from salticid.api.options import CrawlOptions
from salticid.core.progress import Progress
from salticid.core.text import checked_topic
from salticid.core.url import typed_url


class Forums(Base):
    def forum(
        self,
        url: str,
        topic: str | None = None,
        *,
        attachments: bool = False,
        provider: str | None = None,
        retopic: bool = False,
        **options: Unpack[CrawlOptions],
    ) -> Progress:
        """Collect the posts of a forum, given any page of it. A topic only sets the order.

        Calling it again resumes. It raises SalticidError if there is no forum, or one that is
        behind a login.
        """
        from salticid.api.running import run_mission
        from salticid.crawlers.forum.crawler import ForumOrder, prepare
        from salticid.net.providers import choose_provider

        if provider:
            notify(f"A forum needs no seeds, so {choose_provider(provider)} is not asked.")
        order = ForumOrder(typed_url(url), checked_topic(topic), attachments, retopic)
        return run_mission(
            self.path, lambda store, settings: prepare(store, order, settings, notify), options
        )
