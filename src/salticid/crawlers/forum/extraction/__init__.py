"""Reading the pages of any forum, with no code for a particular forum software.

`view.ForumView` is the way in, and `page` puts it on `Page`. The `prefilter` rules out most pages.
`page_stats` and `dates` index the others, `bodies` finds their posts and `listing` their rows, and
`kinds` classifies them by both. `posts` builds each post from `bylines` and `content`.
"""
