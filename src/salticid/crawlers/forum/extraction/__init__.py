"""Reading the pages of any forum, with no code for its engine."""

from salticid.crawlers.forum.extraction.view import ForumView

__all__ = ["ForumView"]
