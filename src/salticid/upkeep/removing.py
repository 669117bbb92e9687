"""`remove`: finding what goes, erasing it in one transaction, and then wiping what held it."""

import re

from salticid.core.blanking import Blanker
from salticid.core.errors import SalticidError, UsageError
from salticid.core.patterns import typed_site
from salticid.core.removal import Erased, Name, Removal, digest, words_of
from salticid.core.url import url_key, web_url
from salticid.crawlers.forum.erasing import tables as forum
from salticid.store.folder import Store
from salticid.store.recovery import SET_ASIDE, set_aside_files
from salticid.store.removals import Removals
from salticid.store.repository import number
from salticid.upkeep.erasing import erase, goes_whole
from salticid.upkeep.wiping import is_unfinished, wipe

_RECORD_GOES = "is_erased(page_url) OR is_erased(coalesce(url, page_url))"


def removal_of(site: str | None, url: str | None, author: str | None) -> Removal:
    if site is None and url is None and author is None:
        raise UsageError("nothing was named, so nothing is erased; give --site, --url or --author")
    removal = Removal(site=None if site is None else digest(typed_site(site)))
    if url is not None:
        if not words_of(re.sub("^https?", "", url)):
            raise UsageError(f"--url {url!r} names no part of an address; give one, or a --site")
        address = None if "*" in url else web_url(url, url)
        removal.glob, removal.key = url.strip(), url_key(address) if address else None
    if author is not None:
        if not words_of(author):
            raise UsageError("--author has no name in it; give one as the site shows it")
        removal.name = Name.of(author)
    return removal


def count_erased(store: Store, removal: Removal, author: str | None) -> Erased:
    """What would go. This adds to the removal what goes with it, such as a member's profile."""
    db = store.db
    posts = forum.ErasedPosts(db, removal)
    mentions = 0
    if removal.name and author:
        removal.name.namesakes = removal.name.namesakes_among(forum.authors(db))
        removal.name.is_word = _is_ordinary_word(store, removal, author)
        blanker, erased = Blanker([removal], [author]), set(posts.ids)
        rows = db.execute("SELECT id, url, unpack(html) FROM posts")
        mentions += sum(
            post not in erased and removal.covers(url) and blanker.mentions(html)
            for post, url, html in rows
        )
        rows = db.execute(
            "SELECT url, author, title, unpack(text) FROM pages JOIN texts ON page = id"
        )
        mentions += sum(
            removal.covers(url)
            and not goes_whole(removal, blanker, url, writer)
            and blanker.mentions(f"{title}\n{text}")
            for url, writer, title, text in rows
        )
    blanker = Blanker([removal], filter(None, [author]))
    pages = db.execute("SELECT url, author FROM pages")
    db.create_function("is_erased", 1, removal.erases)
    return Erased(
        pages=sum(goes_whole(removal, blanker, *page) for page in pages),
        posts=len(posts.ids),
        forms=number(db, "SELECT count(*) FROM forms WHERE is_erased(page_url)"),
        records=number(db, f"SELECT count(*) FROM records WHERE {_RECORD_GOES}"),
        mentions=mentions,
    )


def check_can_remove(store: Store, removal: Removal, erased: Erased) -> None:
    if set_aside_files(store.folder):
        folder = store.folder / SET_ASIDE
        raise SalticidError(
            f"{folder} may hold it too; import those files with `salticid add {folder}` if you "
            "want them, and delete them"
        )
    if not any(erased.values()) and not is_unfinished(store):
        is_known = removal.identity in {each.identity for each in Removals(store.db).all()}
        cause = "that was erased already" if is_known else "nothing in the collection matches that"
        raise SalticidError(f"{cause}, so nothing is erased")


def remove(store: Store, removal: Removal, author: str | None) -> Erased:
    erased = count_erased(store, removal, author)
    check_can_remove(store, removal, erased)
    if any(erased.values()):
        erase(store, removal, author)
        store.commit()
    wipe(store)
    return erased


def _is_ordinary_word(store: Store, removal: Removal, author: str) -> bool:
    """Whether people who never met the author write the name, as they would "will"."""
    if author.islower() or not author.isalpha():
        return False
    word = re.compile(rf"(?<![\w@]){re.escape(author.lower())}\b")
    return any(map(word.search, forum.texts_apart_from(store.db, removal)))
