import gzip
import sqlite3
from contextlib import closing

from loopback import Reply

from salticid.demo import forum
from salticid.store.packing import unpack


def files_holding(collection, text):
    """Packed files are looked into, and so is the index's spelling."""
    found = []
    for path in filter(lambda path: path.is_file(), collection.path.rglob("*")):
        content = path.read_bytes()
        content = gzip.decompress(content) if path.suffix == ".gz" else content
        content += unpacked(path) if path.name == "collection.db" else b""
        if text.lower().encode() in content.lower():
            found.append(path.name)
    return found


def unpacked(database):
    """The deflated columns, in which a search of the file's bytes would find nothing."""
    query = "SELECT text FROM texts UNION SELECT links FROM links UNION SELECT html FROM posts"
    with closing(sqlite3.connect(database)) as db:
        return "\n".join(unpack(value) for (value,) in db.execute(query)).encode()


def serve_forum(web):
    web.fallback = lambda request: forum.page(request.path) or Reply("not found", 404)
