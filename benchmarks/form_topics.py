"""Whether bare search forms are on a topic, with the threshold chosen on other topics.

    python benchmarks/form_topics.py DATA

DATA holds `form-domains/` (UIUC TEL-8). SALTICID_MODEL=builtin measures the built-in word table.
"""

import argparse
import json
import lzma
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from salticid.crawlers.databases.forms.classifier import read_forms
from salticid.crawlers.databases.forms.relevance import THRESHOLD, form_margin, form_relevance
from salticid.ml.encoder import load_encoder
from salticid.page.document import Document
from salticid.page.page import ParsedPage

# Each topic in two wordings, since a user may say it either way.
TOPICS = {
    "airfare": ("flights and airfares", "airline flights and fares"),
    "automobile": ("cars for sale", "used cars"),
    "book": ("books", "books and authors"),
    "car-rental": ("car rental", "rent a car"),
    "hotel": ("hotels", "hotel rooms"),
    "job": ("jobs", "job vacancies"),
    "movie": ("movies", "films on DVD"),
    "music": ("music records", "music albums"),
}


def analyze(html: str, url: str, topic: str | None = None) -> SimpleNamespace:
    """For a scorer."""
    page, forms = ParsedPage(html, url, None, None), read_forms(Document(html, url))
    for form in forms if topic else ():
        form.relevance = form_relevance(topic, load_encoder(), form, page.title, page.text)
    return SimpleNamespace(forms=forms)


def f1(found: np.ndarray, wanted: np.ndarray) -> float:
    return round(float(2 * (found & wanted).sum() / (found.sum() + wanted.sum())), 4)


def best_threshold(margins: np.ndarray, wanted: np.ndarray) -> float:
    return max(np.arange(0, 0.4, 0.01), key=lambda threshold: f1(margins >= threshold, wanted))


def leave_topic_out(margins: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Each topic's verdicts, by a threshold chosen without that topic and without its forms."""
    found = np.zeros_like(wanted)
    for topic in range(wanted.shape[1]):
        others = np.ix_(~wanted[:, topic], np.arange(wanted.shape[1]) != topic)
        found[:, topic] = margins[:, topic] >= best_threshold(margins[others], wanted[others])
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the judging of forms against topics.")
    parser.add_argument("data", type=Path)
    with lzma.open(parser.parse_args().data / "form-domains" / "tel8.jsonl.xz") as lines:
        pages = list(map(json.loads, lines))
    encoder = load_encoder()
    forms = [read_forms(Document(page["html"], page["url"]))[0] for page in pages]
    wanted = np.array([[page["topic"] == name for name in TOPICS] for page in pages])
    margins = np.array(
        [
            [[form_margin(words, encoder, form) for words in pair] for pair in TOPICS.values()]
            for form in forms
        ]
    )
    margins[[form.site_search for form in forms]] = -1
    for wording in range(2):
        figures = {
            "encoder": encoder.name,
            "wording": wording + 1,
            "f1_leave_topic_out": f1(leave_topic_out(margins[..., wording], wanted), wanted),
            "f1_as_shipped": f1(margins[..., wording] >= THRESHOLD, wanted),
            "best_threshold": round(best_threshold(margins[..., wording], wanted), 2),
        }
        print(json.dumps(figures))


if __name__ == "__main__":
    main()
