"""A Scrapy spider that writes each page's text: scrapy_spider.py SEED PROXY FOLDER [TRAIT...]

With `skipping`, it makes no request for a link that it has seen or that leaves the site. With
`trafilatura`, the text is the main text. The settings follow Scrapy's advice for broad crawls.
"""

import sys
from urllib.parse import urldefrag, urlsplit

import scrapy
from scrapy.crawler import CrawlerProcess

SEED, PROXY, FOLDER, *TRAITS = sys.argv[1:]
SITE = f"http://{urlsplit(SEED).netloc}/"

if "trafilatura" in TRAITS:
    import trafilatura


class Texts(scrapy.Spider):
    name = "texts"
    allowed_domains = (urlsplit(SEED).netloc,)

    async def start(self):
        self.seen = {SEED}
        yield scrapy.Request(SEED, meta={"proxy": PROXY})

    def parse(self, response):
        if "trafilatura" in TRAITS:
            text = trafilatura.extract(response.text)
        else:
            text = " ".join(response.xpath("//body//text()").getall())
        yield {"url": response.url, "text": text}
        for reference in response.xpath("//a/@href").getall():
            try:
                url = response.urljoin(reference)
                if "skipping" not in TRAITS or self.is_new(urldefrag(url).url):
                    yield scrapy.Request(url, meta={"proxy": PROXY})
            except ValueError:  # no web address
                continue

    def is_new(self, url):
        if url in self.seen or not url.startswith(SITE):
            return False
        self.seen.add(url)
        return True


process = CrawlerProcess(
    {
        "FEEDS": {f"{FOLDER}/texts.jsonl": {"format": "jsonlines"}},
        "LOG_LEVEL": "WARNING",
        "TELNETCONSOLE_ENABLED": False,
        "COOKIES_ENABLED": False,
        "RETRY_ENABLED": False,
        "DOWNLOAD_DELAY": 0,
        "CONCURRENT_REQUESTS": 32,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
        "ASYNCIO_EVENT_LOOP": "uvloop.Loop",
    }
)
process.crawl(Texts)
process.start()
