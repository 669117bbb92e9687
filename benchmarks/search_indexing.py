"""The CPU time that a crawl spends on indexing a page's words, tantivy's threads included.

python benchmarks/search_indexing.py COLLECTION
"""

import argparse
import tempfile
import time
from pathlib import Path

from salticid.search.index import Indexer
from salticid.store.folder import Store, reading

PAGES_PER_COMMIT = 500


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("collection", type=Path)
    with reading(parser.parse_args().collection) as store, tempfile.TemporaryDirectory() as folder:
        started = time.process_time()
        with Indexer(Store(Path(folder), store.db)) as indexer:
            while indexer.follow(PAGES_PER_COMMIT):
                pass
        seconds = time.process_time() - started
    print(f"{1000 * seconds / indexer.added:.2f} ms of CPU a page, over {indexer.added:,} pages")


if __name__ == "__main__":
    main()
