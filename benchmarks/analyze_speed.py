"""Main text beside trafilatura: python analyze_speed.py SHARED [PEERS_PYTHON] [--every N]

Both are warmed, then read each labelled page once, as a string. They take turns of 20 pages, so
that a change in the machine's load falls on both. Time is CPU time. F1 is the mean overlap of the
words with the labelled ones; salticid's weights were trained on these pages, so see
docs/methods/pages.md for its cross-validated figure. The last line printed is JSON.
"""

import argparse
import json
import lzma
import re
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path

import salticid

PEER = Path(__file__).parent / "peers" / "trafilatura_text.py"
TURN = 20

Pages = list[tuple[str, str]]
Extractor = Callable[[Pages], tuple[list[str], float]]
"""From pages, each its HTML and URL, to their texts and the CPU seconds spent."""


def labelled_pages(shared: Path) -> Iterator[dict[str, str]]:
    for path in sorted((shared / "data/pages").glob("*.jsonl.xz")):
        with lzma.open(path, "rt", encoding="utf-8") as lines:
            yield from map(json.loads, lines)


def ours(pages: Pages) -> tuple[list[str], float]:
    started = time.process_time()
    texts = [salticid.analyze(html, url).text for html, url in pages]
    return texts, time.process_time() - started


@contextmanager
def trafilatura(python: str | Path) -> Iterator[Extractor]:
    pipe = subprocess.PIPE
    with subprocess.Popen([python, PEER], stdin=pipe, stdout=pipe, text=True) as peer:

        def extract(pages: Pages) -> tuple[list[str], float]:
            assert peer.stdin is not None
            assert peer.stdout is not None
            print(json.dumps(pages), file=peer.stdin, flush=True)
            texts, seconds = json.loads(peer.stdout.readline())
            return texts, seconds

        yield extract


def f1(text: str, label: str) -> float:
    found, wanted = (Counter(re.findall(r"\w+", each.lower())) for each in (text, label))
    total = found.total() + wanted.total()
    return 2 * (found & wanted).total() / total if total else 1.0


def compare(
    shared: Path, peers_python: str | Path | None = None, every: int = 1
) -> dict[str, dict[str, float]]:
    """Each side's pages, pages per CPU-second and F1, on every `every`th page."""
    records = islice(labelled_pages(shared), 0, None, every)
    with ExitStack() as stack:
        sides: dict[str, Extractor] = {"salticid": ours}
        if peers_python:
            sides["trafilatura"] = stack.enter_context(trafilatura(peers_python))
        seconds = dict.fromkeys(sides, 0.0)
        scores: dict[str, list[float]] = {name: [] for name in sides}
        while turn := list(islice(records, TURN)):
            pages = [(record["html"], record["url"]) for record in turn]
            labels = [record["text"] or "" for record in turn]
            for name, extract in sides.items():
                if not scores[name]:
                    extract(pages)
                texts, spent = extract(pages)
                seconds[name] += spent
                scores[name] += map(f1, texts, labels)
    return {
        name: {
            "pages": len(f1s),
            "per_cpu_second": round(len(f1s) / seconds[name], 1),
            "f1": round(sum(f1s) / len(f1s), 4),
        }
        for name, f1s in scores.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition(":")[0])
    parser.add_argument("shared", type=Path, help="the folder that holds data/pages")
    parser.add_argument("peers_python", nargs="?", help="a Python that has trafilatura")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="read every Nth page")
    arguments = parser.parse_args()
    if not any((arguments.shared / "data/pages").glob("*.jsonl.xz")):
        parser.error(f"no labelled pages in {arguments.shared / 'data/pages'}")
    print(json.dumps(compare(arguments.shared, arguments.peers_python, arguments.every)))


if __name__ == "__main__":
    main()
