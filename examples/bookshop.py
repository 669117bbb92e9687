"""A made-up bookshop on this machine, so that the examples need no internet."""

from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

SUBJECTS = ["puffins", "railways", "bread", "volcanoes", "chess", "sailing"]
KINDS = ["A History of", "A Field Guide to", "Notes on", "The Little Book of", "More About"]
BOOKS = [(f"{kind} {subject.title()}", subject) for subject in SUBJECTS for kind in KINDS]
PER_PAGE = 10


def list_page(number):
    start = (number - 1) * PER_PAGE
    shown = list(enumerate(BOOKS))[start : start + PER_PAGE]
    items = "".join(f'<li><a class="book" href="/book/{n}">{title}</a>' for n, (title, _) in shown)
    is_last = start + PER_PAGE >= len(BOOKS)
    pager = "" if is_last else f'<a rel="next" href="/list/{number + 1}">Next</a>'
    return f"<title>Books, page {number}</title><ul>{items}</ul>{pager}"


def book_page(number):
    title, subject = BOOKS[number]
    similar = [n for n, (_, other) in enumerate(BOOKS) if other == subject and n != number]
    links = " ".join(f'<a href="/book/{n}">{BOOKS[n][0]}</a>' for n in similar)
    return (
        f"<title>{title}</title><h1>{title}</h1><p>A book about {subject}, in {90 + number} pages."
        f'<p class="price">£{5 + number}.99<p>{links} <a href="/tag/{subject}">#{subject}</a>'
    )


PAGES = {"/": list_page(1), "/list/2": list_page(2), "/list/3": list_page(3)}
PAGES |= {f"/book/{number}": book_page(number) for number in range(len(BOOKS))}
PAGES |= {f"/tag/{subject}": f"<title>Tag: {subject}</title>" for subject in SUBJECTS}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200 if self.path in PAGES else 404)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(PAGES.get(self.path, "Not found").encode())

    def log_message(self, *_):
        pass


@contextmanager
def bookshop():
    """Serve the shop, and give its address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
