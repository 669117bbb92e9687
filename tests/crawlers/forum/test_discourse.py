"""What Discourse serves, in a simulation."""

import time
from itertools import pairwise

import pytest
from crawlers.forum.checks import collect_whole, posts_of, serve
from crawlers.forum.content import Content, Untidy
from crawlers.forum.engines.discourse import Discourse, Throttle

AGENTS = pytest.mark.parametrize("agent", ["salticid/1", "Mozilla/5.0"], ids=["plain", "noscript"])


@AGENTS
def test_plain_html_and_the_noscript_of_a_script_shell_are_both_read(web, collection, agent):
    engine = serve(web, Discourse, Untidy(threads=12))
    collect_whole(collection, web, engine, user_agent=agent, render="never")
    assert engine.is_for_browser == agent.startswith("Mozilla")


@AGENTS
def test_20_posts_at_a_time_and_a_link_to_post_37_make_one_whole_thread(web, collection, agent):
    engine = serve(web, Discourse, Content(threads=6))
    thread = engine.content.threads[4]
    while len(thread.posts) < 45:
        engine.content.reply(thread)
    start = engine.post_url(thread, thread.posts[36])
    collect_whole(collection, web, engine, start, user_agent=agent)
    posts = [post for post in posts_of(collection) if post["thread_title"] == thread.title]
    assert {post["thread_url"] for post in posts} == {web.url(engine.thread_url(thread))}
    assert posts[-1]["position"] == 45


def test_the_default_delay_keeps_within_the_rate_limits_and_robots_txt(web, collection):
    engine = serve(web, Discourse, Content(threads=8))
    collection.forum(web.url(), max_pages=4)
    times = [request.time for request in web.requests]
    shortest_gap = min(later - earlier for earlier, later in pairwise(times))
    assert 10 / shortest_gap <= 50
    assert 60 / shortest_gap <= 200

    collect_whole(collection, web, engine)
    assert not [path for path in web.paths if path.startswith(("/search", "/u/"))]


def test_going_past_the_rate_limit_is_answered_429_and_loses_nothing(web, collection):
    engine = serve(web, Discourse, Content(threads=8))
    throttle = Throttle(engine, most=9, seconds=2)

    def without_pause(request):
        """The limit is reached however slow the machine is."""
        if not throttle.refused:
            throttle.served = [time.monotonic()] * len(throttle.served)
        return throttle(request)

    web.fallback = without_pause
    collect_whole(collection, web, engine)
    assert throttle.refused
