"""How often the headline, author and date are right: python benchmarks/bylines.py DATA

It reads the labelled articles and news pages, and scores each field on those that have its label.
"""

import json
import lzma
import re
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import salticid


def words(text):
    return re.findall(r"\w+", (text or "").casefold())


def main():
    results = defaultdict(list)
    for kind in ("article", "news"):
        with lzma.open(Path(sys.argv[1], "pages", f"{kind}.jsonl.xz")) as lines:
            for row in map(json.loads, lines):
                page = salticid.analyze(row["html"], row["url"])
                if row.get("title"):
                    results["headline"].append(words(page.headline) == words(row["title"]))
                if row.get("author"):
                    found, wanted = (set(words(each)) for each in (page.author, row["author"]))
                    results["author"].append(2 * len(found & wanted) > len(found | wanted))
                if row.get("date"):
                    results["date"].append((page.published or "")[:10] == row["date"][:10])
    for name, rights in results.items():
        print(f"{name:10}{fmean(rights):.3f} of {len(rights)}")


if __name__ == "__main__":
    main()
