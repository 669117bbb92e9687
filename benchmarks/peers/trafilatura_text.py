"""trafilatura with its defaults, for analyze_speed.py: JSON lines of pages in, of texts out."""

import json
import sys
import time

import trafilatura


def main() -> None:
    for line in sys.stdin:
        pages = json.loads(line)
        started = time.process_time()
        texts = [trafilatura.extract(html, url=url) or "" for html, url in pages]
        print(json.dumps([texts, time.process_time() - started]), flush=True)


if __name__ == "__main__":
    main()
