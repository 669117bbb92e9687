"""Reading the pages of any forum, with no code for a particular forum software.

`view.ForumView` is the way in, and `page` puts it on `Page`. The prefilter rules out most pages.
For the rest, `page_stats` and `dates` index the page, `bodies` finds posts and `tables` finds rows,
and `kinds` classifies the page by both. `posts` and `listing` then build the records of `model`.
"""
