"""A plain Scrapy spider that writes each page's text: python scrapy_spider.py SEED PROXY OUTPUT"""

import sys

import scrapy
from scrapy.crawler import CrawlerProcess

SEED, PROXY, OUTPUT = sys.argv[1:]


class Texts(scrapy.Spider):
    name = "texts"

    async def start(self):
        yield scrapy.Request(SEED, meta={"proxy": PROXY})

    def parse(self, response):
        yield {"url": response.url, "text": " ".join(response.xpath("//body//text()").getall())}
        yield from response.follow_all(css="a[href]", meta={"proxy": PROXY})


process = CrawlerProcess(
    {
        "FEEDS": {OUTPUT: {"format": "jsonlines"}},
        "LOG_LEVEL": "WARNING",
        "TELNETCONSOLE_ENABLED": False,
        "COOKIES_ENABLED": False,
        "DOWNLOAD_DELAY": 0,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
    }
)
process.crawl(Texts)
process.start()
