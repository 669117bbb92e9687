"""How many links on real pages the audit calls suspicious: python suspicious_links.py DATA

Each page stands for a collection of its own site. The last line printed is JSON.
"""

import json
import lzma
import sys
from collections import Counter
from pathlib import Path

import salticid
from salticid.core.url import host_name, site_of, web_url
from salticid.reports.audit.markup import SuspiciousLinks, inspect_markup


def main() -> None:
    links, suspicious = 0, 0
    checks: Counter[str] = Counter()
    for path in sorted(Path(sys.argv[1]).glob("pages/*.jsonl.xz")):
        with lzma.open(path, "rt", encoding="utf-8") as lines:
            for record in map(json.loads, lines):
                url = web_url("http://unknown.test/", record["url"]) or "http://unknown.test/"
                page = salticid.analyze(record["html"], url)
                found = findings(page)
                links += len(page.links)
                suspicious += len({target for _, target in found})
                checks.update(check for check, _ in found)
                for (check, target), evidence in found.items():
                    print(check, url[:50], target[:70], evidence, sep=" | ")
    print(json.dumps({"links": links, "share": round(suspicious / links, 6), **checks}))


def findings(page: salticid.Page) -> dict[tuple[str, str], str]:
    suspicions = SuspiciousLinks([site_of(host_name(page.url))])
    found = {}
    for link in page.links:
        found |= {(check, link.url): evidence for check, evidence in suspicions.of_url(link.url)}
    for anchor in inspect_markup(page.document).outward if page.document else ():
        faults = suspicions.of_anchor(page.url, anchor)
        found |= {(check, anchor.url): evidence for check, evidence in faults}
    return found


if __name__ == "__main__":
    main()
