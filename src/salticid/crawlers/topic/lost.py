"""Telling the user when a crawl finds little on its topic, and what would help."""

from collections import Counter

from salticid.core.text import counted, one_line
from salticid.store.folder import Store

_FEWEST_PAGES = 10
_LOW_SHARE = 0.05
_NEAREST = 3


def notes_if_lost(store: Store, languages: Counter[str | None]) -> list[str]:
    from salticid.ml.words import LANGUAGES, OTHER

    notes = []
    for language, count in languages.most_common(1):
        if language not in (*LANGUAGES, OTHER, None) and 2 * count > languages.total():
            notes.append(
                f"Most pages are in a language that the model does not know ({language}), so they "
                "match only by their spelling. Word the topic as they would, or give an --example."
            )
    pages, relevant = store.pages.count(), store.pages.count_relevant()
    if pages >= _FEWEST_PAGES and relevant < _LOW_SHARE * pages:
        nearest = store.pages.listing(True, _NEAREST, 0, False)
        listed = "; ".join(one_line(f"{page.title[:60]} ({page.url})") for page in nearest)
        notes.append(
            f"Little looks relevant: {relevant:,} of {counted(pages, 'page')}. The nearest are: "
            f"{listed}. If one is what you want, say `salticid mark URL relevant`. Otherwise start "
            "nearer to the topic, give an --example, or use the site's own words with --retopic."
        )
    return notes
