"""Small collections for search tests, imported from WARC files that warcio writes."""

from io import BytesIO
from itertools import count

from loopback import html
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

import salticid

SENSES = {
    "java": "A Java class has methods and fields. The compiler turns source code into bytecode.",
    "python": "In Python programming a class makes objects. Software inherits code and functions.",
    "compilers": "A compiler parses source code, and the programmer debugs the software it builds.",
    "classroom": "The class listens to a lesson. Pupils do homework, and the school grades exams.",
    "timetable": "Each class at the school has a curriculum, with lessons for students every term.",
    "homework": "Students learn more from homework when the school explains each lesson and exam.",
    "heron": "The heron is a wading bird with a long bill, grey feathers and a nest in the trees.",
    "finch": "A finch cracks seeds with its bill. This songbird lays eggs and has bright plumage.",
    "senate": "The senate passed the bill. Parliament votes on each bill to make it law.",
    "denmark": "Denmark is a country in Europe. The capital of Denmark is Copenhagen.",
    "tern": "The tern is a sea bird. It nests in Denmark, and has white feathers.",
}


def write_warc(path, responses, gzip=True, date="2021-05-06T07:08:09Z"):
    """Each response is a URL and a body, then perhaps a status line and headers."""
    with path.open("wb") as file:
        writer = WARCWriter(file, gzip=gzip)
        for url, body, *more in responses:
            status, headers = more or ("200 OK", {"Content-Type": "text/html; charset=utf-8"})
            record = writer.create_warc_record(
                url,
                "response",
                payload=BytesIO(body.encode() if isinstance(body, str) else body),
                http_headers=StatusAndHeaders(status, list(headers.items()), protocol="HTTP/1.1"),
                warc_headers_dict={"WARC-Date": date},
            )
            writer.write_record(record)
    return path


class Corpus:
    def __init__(self, folder, collection):
        self.collection = collection
        self._paths = (folder / f"{number}.warc.gz" for number in count())

    def put(self, pages):
        """By name or URL, a text or whole markup. A name is the page's title too."""
        responses = [
            (
                name if "://" in name else f"http://corpus.test/{name}",
                text if text.startswith("<") else html(last_step(name).title(), text),
            )
            for name, text in pages.items()
        ]
        self.collection.add(write_warc(next(self._paths), responses))

    def find(self, query, **options):
        return names(self.collection.search(query, **options))


class Catalogue(salticid.Crawler):
    """A user's crawler, which yields a row for each link of one page."""

    def __init__(self, name, url):
        self.name, self.url = name, url

    def start(self):
        yield salticid.Request(self.url)

    @staticmethod
    def extract(page, meta):
        return [link.text for link in page.links]

    def on_page(self, request, data):
        for name in data:
            yield {"title": f"Item {name}", "about": f"A carved {name}"}


def serve_catalogue(web, items):
    web.routes["/"] = html("Catalogue", "All that we sell.", [(f"/{name}", name) for name in items])


def last_step(url):
    return url.rpartition("/")[2]


def names(hits):
    return [last_step(hit.url) for hit in hits]


def marked(hit):
    return [hit.snippet[start:end] for start, end in hit.highlights]
