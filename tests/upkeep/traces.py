import gzip

from loopback import Reply

from salticid.demo import forum


def files_holding(collection, text):
    """Packed files are looked into, and so is the index's spelling."""
    found = []
    for path in filter(lambda path: path.is_file(), collection.path.rglob("*")):
        content = path.read_bytes()
        content = gzip.decompress(content) if path.suffix == ".gz" else content
        if text.lower().encode() in content.lower():
            found.append(path.name)
    return found


def serve_forum(web):
    web.fallback = lambda request: forum.page(request.path) or Reply("not found", 404)
