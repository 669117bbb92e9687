"""Serving a made-up forum, and setting what was collected against what it holds."""

from crawlers.forum.content import Content
from crawlers.forum.server import Engine


def serve(web, style=Engine, content=None):
    web.fallback = engine = style(content or Content())
    return engine


def collect(collection, web, path, **options):
    """Returns the run's progress. The server's log then holds this run alone."""
    web.requests.clear()
    return collection.forum(web.url(path), delay=0, **options)


def collect_whole(collection, web, engine, start=None, **options):
    """Collects a forum, and checks that it came out as it was written."""
    progress = collect(collection, web, start or engine.entry, max_pages=150, **options)
    assert collected(collection, engine) == expected(engine)
    assert progress.stop_reason == "finished"
    return progress


def posts_of(collection):
    return list(collection.records("posts"))


def expected(engine):
    return sorted(
        (
            thread.title,
            position,
            post.author,
            post.text,
            f"{post.time:%Y-%m-%dT%H:%M}" if engine.shows_dates else None,
            thread.board.name if engine.shows_boards else None,
        )
        for thread in engine.content.threads
        for position, post in enumerate(thread.posts, 1)
    )


def collected(collection, engine):
    return sorted(
        (
            post["thread_title"],
            post["position"],
            post["author"],
            post["text"],
            post["date"] and post["date"][:16],
            post["board"] if engine.shows_boards else None,
        )
        for post in posts_of(collection)
    )
