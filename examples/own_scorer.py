"""Steer a crawl by your own idea of relevance, and keep it away from some links."""

from tempfile import TemporaryDirectory

from bookshop import bookshop

import salticid


def about_puffins(page):
    """A relevance from 0 to 1. The links of relevant pages are followed first."""
    return float("about puffins" in page.text)


with bookshop() as url, TemporaryDirectory() as folder:
    collection = salticid.Collection(folder)
    collection.crawl(
        url,
        scorer=about_puffins,
        link_filter=lambda link: "/tag/" not in link.url,
        max_pages=12,
        delay=0,
    )
    for page in collection.records("pages", relevant=True):
        print(page["title"])
