"""Crawl from asyncio, and stop as soon as the page that you want has come."""

import asyncio
from tempfile import TemporaryDirectory

from bookshop import bookshop

import salticid


async def find(collection, url, words):
    async for page in collection.astream(url, delay=0.05):
        if words in page["title"]:
            return page  # leaving the loop stops the crawl
    return None


with bookshop() as url, TemporaryDirectory() as folder:
    collection = salticid.Collection(folder)
    page = asyncio.run(find(collection, url, "Notes on Puffins"))
    print("Found", page["title"])
    print("The crawl was", collection.status()["stop_reason"])
