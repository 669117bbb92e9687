"""Evidence spreads to the links of a site's part, and not across its menu."""

import numpy as np

from salticid.crawlers.topic.diffusion import Diffusion
from salticid.crawlers.topic.records import PAGE

PAGES = 24
IN_FIRST, IN_SECOND, MENU = 25, 26, 27


def site(named=(1, 2, 3), foreign=()):
    """Two rings of pages, numbered from 1. The last page of each links to one not yet fetched."""
    pages = np.zeros(PAGES, PAGE)
    pages["brevity"] = 0.5
    pages["body_named"][[node - 1 for node in named]] = 1
    pages["is_foreign"][[node - 1 for node in foreign]] = 1
    links = [
        (row, row // 12 * 12 + (row + step) % 12 + 1) for row in range(PAGES) for step in (1, 5)
    ]
    links += [(11, IN_FIRST), (23, IN_SECOND), *((row, MENU) for row in range(PAGES))]
    return Diffusion(tuple(np.array(links).T), np.arange(1, 25), 28, pages, np.zeros(PAGES))


def test_a_page_that_never_names_the_topic_passes_on_its_parts_standing():
    first, second, menu = site().values(np.array([IN_FIRST, IN_SECOND, MENU]))
    assert first > menu > second


def test_pages_in_another_language_are_not_blamed_for_lacking_the_words():
    link = np.array([IN_SECOND])
    assert site(foreign=range(13, 25)).values(link) > site().values(link)


def test_a_page_fetched_since_the_fit_counts_for_its_new_links():
    diffusion, page = site(), np.zeros(1, PAGE)
    diffusion.add(IN_SECOND, np.array([28]), page, np.zeros(1))
    page["brevity"], page["body_named"] = 0.5, 1
    diffusion.add(IN_FIRST, np.array([29]), page, np.zeros(1))
    plain, named = diffusion.prospects(np.array([28, 29]))
    assert named > plain + 0.5
