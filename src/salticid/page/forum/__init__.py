"""Reading the pages of any forum, with no code for its engine."""

from salticid.page.forum.view import ForumView

__all__ = ["ForumView"]
