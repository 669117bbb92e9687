"""Keep a LangChain vector store in step with a crawl. It needs langchain-core.

Only the chunks that are new or have changed are embedded.
"""

from tempfile import TemporaryDirectory

from bookshop import PAGES, bookshop
from langchain_core.documents import Document
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.vectorstores import InMemoryVectorStore

import salticid

# Put your own embedding model and store here, and keep the hashes with them.
store = InMemoryVectorStore(DeterministicFakeEmbedding(size=8))
hashes = {}


def as_document(chunk):
    source = {"source": chunk["url"], "title": chunk["title"], "headings": chunk["headings"]}
    return Document(chunk["text"], id=chunk["id"], metadata=source)


def update(collection):
    records = collection.records("chunks", chunk_size=1000)
    chunks = {chunk["id"]: chunk for chunk in records if not chunk["gone_at"]}
    changed = [chunk for key, chunk in chunks.items() if hashes.get(key) != chunk["hash"]]
    gone = list(hashes.keys() - chunks.keys())
    store.add_documents([as_document(chunk) for chunk in changed])
    store.delete(gone)
    hashes.clear()
    hashes.update({key: chunk["hash"] for key, chunk in chunks.items()})
    print(f"Embedded {len(changed)}, deleted {len(gone)}")


with bookshop() as url, TemporaryDirectory() as folder:
    collection = salticid.Collection(folder)
    collection.crawl(url, delay=0)
    update(collection)

    PAGES["/book/0"] = PAGES["/book/0"].replace("£5.99", "£4.99")
    del PAGES["/book/1"]
    collection.crawl(url, delay=0, refresh=True)
    update(collection)
