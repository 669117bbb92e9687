"""Time and memory of `table`, by the site's size: python benchmarks/table_size.py [ITEMS...]

The shop is a simulation on loopback, with 50 items on each page of its list.
"""

import sys
import tempfile
from pathlib import Path

from upkeep import measure

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from loopback import Reply, Web
from shops import card, frame, item, item_page

import salticid

PER_PAGE = 50


def shop(size):
    def page(request):
        kind, _, number = request.path[1:].partition("/")
        if kind == "item":
            return item_page(item(int(number)))
        if kind != "list":
            return Reply("", 404)
        start = int(number) * PER_PAGE
        rows = "".join(card(item(each)) for each in range(start, min(start + PER_PAGE, size)))
        onward = f'<a rel="next" href="/list/{int(number) + 1}">Next</a>'
        return frame("All goods", rows + onward * (start + PER_PAGE < size))

    return page


def main():
    for size in map(int, sys.argv[1:] or (1_000, 10_000)):
        with tempfile.TemporaryDirectory() as folder, Web() as web:
            web.fallback = shop(size)
            cost = measure(
                f"table {web.url('/list/0')} --fields name,maker,price --delay 0", folder
            )
            rows = sum(
                1 for _ in salticid.Collection(Path(folder, "collection")).records("records")
            )
            print(f"{size:>7} items {rows:>7} rows {len(web.paths):>7} requests {cost}", flush=True)


if __name__ == "__main__":
    main()
