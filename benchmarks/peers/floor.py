"""A bare loop that fetches and parses, and keeps nothing: floor.py SEED PROXY"""

import asyncio
import sys
from urllib.parse import urlsplit

import aiohttp
import uvloop
from selectolax.lexbor import LexborHTMLParser

SEED, PROXY = sys.argv[1:3]
ORIGIN = f"http://{urlsplit(SEED).netloc}"


def links(tree):
    """Only those that need no URL parser."""
    has_base = tree.css_first("base") is not None
    for anchor in tree.tags("a"):
        reference = (anchor.attributes.get("href") or "").partition("#")[0]
        if reference.startswith(ORIGIN):
            yield reference
        elif reference.startswith("/") and not has_base:
            yield ORIGIN + reference


async def fetch_all(session, queue, seen):
    while True:
        async with session.get(await queue.get(), proxy=PROXY) as response:
            tree = LexborHTMLParser(await response.read())
        tree.root.text()
        for url in set(links(tree)) - seen:
            seen.add(url)
            queue.put_nowait(url)
        queue.task_done()


async def main():
    queue, seen = asyncio.Queue(), {SEED}
    queue.put_nowait(SEED)
    async with aiohttp.ClientSession() as session, asyncio.TaskGroup() as group:
        tasks = [group.create_task(fetch_all(session, queue, seen)) for _ in range(16)]
        await queue.join()
        for task in tasks:
            task.cancel()


uvloop.run(main())
