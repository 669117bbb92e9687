"""Reading the stored pages again, when the user changes what of a page is its text."""

from salticid.core.errors import SalticidError, notify
from salticid.core.page import Keep
from salticid.core.text import counted
from salticid.crawlers.page import Page
from salticid.crawlers.topic.trainer import invalidate_all
from salticid.engine.stats import selection_notes
from salticid.ml.simhash import fingerprint
from salticid.page.page import parse, read_page
from salticid.store.folder import KEEP, Store

_UNFINISHED = "keep.read_through"
_BATCH = 500


def apply_keep(store: Store, keep: Keep | None) -> bool:
    """Make `keep` the collection's choice, or finish an earlier change. Says if pages were read."""
    if keep is not None and keep != store.keep:
        store.facts.put(KEEP, keep)
        store.facts.put(_UNFINISHED, 0)
    if (done := store.facts.get(_UNFINISHED)) is None:
        return False
    keep, count, unselected = store.keep, 0, 0
    query = f"SELECT id, response FROM pages WHERE id > ? ORDER BY id LIMIT {_BATCH}"
    while batch := store.db.execute(query, (done,)).fetchall():
        for done, response in batch:
            try:
                content = read_page(parse(store.archive.read(response), Page, keep))
            except SalticidError:  # its archive is missing, so it stays as it is
                continue
            store.pages.set_text(done, content, fingerprint(content.text))
            count, unselected = count + 1, unselected + content.lacks_selection
        store.facts.put(_UNFINISHED, done)
        store.commit()
    if done:
        invalidate_all(store)
        from salticid.search.indexer import index_words

        index_words(store.folder, rebuild=True)
        notify(f"Read {counted(count, 'stored page')} again.")
        for note in selection_notes(unselected):
            notify(note)
    store.facts.delete(_UNFINISHED)
    store.commit()
    return bool(done)
