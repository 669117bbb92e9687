"""Crawlee, writing each page's text: crawlee_crawler.py SEED PROXY FOLDER disk|memory

As its guides advise for speed: the Parsel crawler, no session pool, and concurrency set by hand.
"""

import asyncio
import sys

from crawlee import ConcurrencySettings
from crawlee.configuration import Configuration
from crawlee.crawlers import ParselCrawler
from crawlee.proxy_configuration import ProxyConfiguration
from crawlee.storage_clients import FileSystemStorageClient, MemoryStorageClient

SEED, PROXY, FOLDER, STORAGE = sys.argv[1:]


async def handle(context):
    text = " ".join(context.selector.xpath("//body//text()").getall())
    await context.push_data({"url": context.request.url, "text": text})
    await context.enqueue_links()


async def main():
    crawler = ParselCrawler(
        request_handler=handle,
        configuration=Configuration(storage_dir=FOLDER, log_level="WARNING"),
        storage_client=MemoryStorageClient() if STORAGE == "memory" else FileSystemStorageClient(),
        proxy_configuration=ProxyConfiguration(proxy_urls=[PROXY]),
        concurrency_settings=ConcurrencySettings(
            min_concurrency=16, desired_concurrency=16, max_concurrency=16
        ),
        use_session_pool=False,
        max_request_retries=0,
    )
    await crawler.run([SEED])


asyncio.run(main())
