"""What each stage of `forms` is worth: the simulated web of databases, with one stage off.

    python benchmarks/database_stages.py SHARED [STAGE ...]

`found` and `precision` are those of SHARED/tools/score_databases.py. `early` is what has been
found at half of the budget.
"""

import argparse
import json
import sys
import tempfile
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

import salticid
from salticid.crawlers.databases.discovery.explorer import _PRIOR, LinkRanker, SiteExplorer
from salticid.crawlers.databases.discovery.learning import LogisticModel
from salticid.crawlers.databases.discovery.locator import SiteClassifier, SiteLocator, SiteRanker
from salticid.crawlers.databases.discovery.site import LinkTree, SiteState

_make_link_ranker = LinkRanker.__init__


def _blind_link_ranker(ranker: LinkRanker, text_features: Any) -> None:
    _make_link_ranker(ranker, text_features)
    prior = [-2.0] + [0.0] * (len(_PRIOR) - 1)
    ranker.to_form = ranker.to_sites = LogisticModel(prior, variance=1e-9)


def _accept_site(_: SiteClassifier, site: SiteState, *__: object) -> None:
    site.probability = 1.0


def _only_off_topic(site: SiteState) -> str | None:
    return None if site.on_topic else "off the topic"


STAGES: dict[str, list[tuple[type, str, Any]]] = {
    "nothing": [],
    "classifier": [
        (SiteClassifier, "classify", _accept_site),
        (SiteClassifier, "topic_odds", lambda *_: 0.0),
    ],
    "site-ranker": [
        (SiteRanker, "probabilities", lambda _, sites: [0.3] * len(sites)),
        (SiteLocator, "has_priority", lambda *_: True),
    ],
    "link-ranker": [(LinkRanker, "__init__", _blind_link_ranker)],
    "link-tree": [(LinkTree, "share", lambda *_: 1.0)],
    "early-stops": [
        (SiteState, "stop_reason", _only_off_topic),
        (SiteExplorer, "skip_reason", lambda *_: None),
    ],
    "learning": [
        (LogisticModel, "fit", lambda *_: None),
        (SiteClassifier, "_evidence", lambda *_: 0.0),
    ],
}


def score(web: Any, task: dict[str, Any]) -> tuple[float, float, float]:
    before, wanted = len(web.requests), set(task["actions"])
    with tempfile.TemporaryDirectory() as folder:
        collection = salticid.Collection(Path(folder) / "collection")
        options: dict[str, Any] = {"proxy": web.proxy, "delay": 0, "max_pages": task["budget"]}
        collection.forms(task["seeds"], task["topic"], **options)
        reported = {each["action"]: each["page_url"] for each in collection.databases()}
    urls = [each.url for each in web.requests[before:] if not each.url.endswith("/robots.txt")]
    right = wanted & reported.keys()
    early = sum(reported[action] in urls[: task["budget"] // 2] for action in right)
    return len(right) / len(wanted), len(right) / max(len(reported), 1), early / len(wanted)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("stages", nargs="*", help=", ".join(STAGES))
    args = parser.parse_args()
    sys.path.insert(0, str(args.shared / "tools"))
    folder = args.shared / "webs" / "databases"
    tasks = json.loads((folder / "truth.json").read_text())["tasks"]
    with import_module("replay").Replay([folder]) as web:
        for stage in args.stages or STAGES:
            with ExitStack() as stack:
                for change in STAGES[stage]:
                    stack.enter_context(patch.object(*change))
                found, precision, early = map(
                    fmean, zip(*(score(web, t) for t in tasks), strict=True)
                )
            figures = f"found={found:.2f} precision={precision:.2f} early={early:.2f}"
            print(f"without {stage:12} {figures}", flush=True)


if __name__ == "__main__":
    main()
