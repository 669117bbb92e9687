"""Page through a list, open each item, and make a table of them."""

from tempfile import TemporaryDirectory

from bookshop import bookshop

import salticid


class Books(salticid.Crawler):
    def __init__(self, url):
        self.url = url

    def start(self):
        yield salticid.Request(self.url, meta="list")

    @staticmethod
    def extract(page, meta):
        if meta == "list":
            return {
                "books": [link.attributes["href"] for link in page.css("a.book")],
                "next": [link.attributes["href"] for link in page.css("a[rel=next]")],
            }
        return {"title": page.css("h1")[0].text, "price": page.css(".price")[0].text}

    def on_page(self, request, data):
        if request.meta == "list":
            yield from (salticid.Request(url, meta="book") for url in data["books"])
            yield from (salticid.Request(url, meta="list") for url in data["next"])
        else:
            yield data


with bookshop() as url, TemporaryDirectory() as folder:
    collection = salticid.Collection(folder)
    collection.run(Books(url), workers=2, delay=0)
    for record in collection.records("records"):
        print(record["fields"]["price"], record["fields"]["title"])
