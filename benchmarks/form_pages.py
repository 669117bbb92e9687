"""What a form's page adds to the verdict on its topic.

    python benchmarks/form_pages.py WEB

WEB is a recorded web of databases: a folder with `pages.jsonl.xz` and `truth.json`.
"""

import argparse
import json
import lzma
from pathlib import Path

import numpy as np
from form_topics import f1
from msgspec.structs import replace

from salticid.crawlers.databases.forms.classifier import read_forms
from salticid.crawlers.databases.forms.relevance import form_relevance
from salticid.ml.encoder import load_encoder
from salticid.page.document import Document
from salticid.page.page import ParsedPage


def distinct_forms(web: Path) -> list[tuple]:
    """Each form once, with the title and text of the first page that shows it."""
    found = {}
    with lzma.open(web / "pages.jsonl.xz") as lines:
        for record in map(json.loads, lines):
            for form in read_forms(Document(record["body"], record["url"])):
                if form.signature not in found:
                    page = ParsedPage(record["body"], record["url"], None, None)
                    found[form.signature] = (form, page.title, page.text)
    return list(found.values())


def main() -> None:
    parser = argparse.ArgumentParser(description="Judge forms with and without their pages.")
    parser.add_argument("web", type=Path)
    web = parser.parse_args().web
    tasks = json.loads((web / "truth.json").read_text())["tasks"]
    encoder = load_encoder()
    on_page = distinct_forms(web)
    bare = [(replace(form, heading="", context=""), "", "") for form, _, _ in on_page]
    wanted = np.array([[form.action in task["actions"] for task in tasks] for form, _, _ in bare])
    figures: dict[str, object] = {"encoder": encoder.name}
    for name, cases in (("f1_bare", bare), ("f1_with_page", on_page)):
        found = [
            [
                form.searchable and form_relevance(task["topic"], encoder, form, *page) >= 0.5
                for task in tasks
            ]
            for form, *page in cases
        ]
        figures[name] = f1(np.array(found), wanted)
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
