"""Merging another collection into this one, in one transaction. Doing it again changes nothing."""

import shutil
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from typing import Any

from salticid.core.text import counted, timestamp
from salticid.crawlers import registry
from salticid.crawlers.forum.store.contents import STARTS_FACT, finish_merge
from salticid.crawlers.forum.store.posts import LAST_CHANGE
from salticid.crawlers.topic.trainer import TopicTrainer, invalidate_all
from salticid.store.folder import Store
from salticid.store.marks import copy_marks
from salticid.store.removals import Removals
from salticid.store.repository import number
from salticid.store.scopes import SavedScope, load_scope, save_scope
from salticid.store.tables import Row, Table
from salticid.upkeep.erasing import erase
from salticid.upkeep.wiping import is_unfinished, wipe

_OWN_WAY = ("facts", "warcs", "removals")
_NOT_MERGED = ("topic", "keep", "remove.", STARTS_FACT, LAST_CHANGE)
_COUNTED = {"pages": "page", "posts": "post", "forms": "form", "records": "record"}


class Merge:
    """Where both collections have a thing, the later version of it stays."""

    def __init__(self, store: Store, source: Store) -> None:
        self._store = store
        self._source = source
        self._ids: dict[str, dict[int, int]] = defaultdict(dict)
        self._added: dict[str, set[int]] = defaultdict(set)
        self._replaced: dict[str, set[int]] = defaultdict(set)
        self.taken = dict.fromkeys(_COUNTED.values(), 0)
        """How many of each kind were new or newer."""
        self.notes: list[str] = []

    def run(self) -> None:
        store, source = self._store, self._source
        last_page, has_crawled = store.pages.last_id(), "crawl" in store.runs.commands()
        ours, theirs = Removals(store.db).all(), Removals(source.db).all()
        for table in registry.CONTENTS:
            if table.name not in _OWN_WAY:
                self._merge_table(table)
        for name, noun in _COUNTED.items():
            self.taken[noun] = len(self._added[name] | self._replaced[name])
        self._merge_facts()
        finish_merge(store, source, self._ids)
        store.pages.join_duplicates(after=last_page)
        self._copy_attachments()
        copy_marks(source.folder, store.folder)
        known = {removal.identity for removal in ours}
        new = [removal for removal in theirs if removal.identity not in known]
        if new:
            self.notes.append(
                f"Applied {counted(len(new), 'removal')} of {source.folder} here too."
            )
        for removal in [*(ours if any(self.taken.values()) else ()), *new]:
            erase(store, removal)
        self._follow_topic(has_crawled)
        store.commit()
        if is_unfinished(store):
            wipe(store)

    def _merge_table(self, table: Table) -> None:
        db, name = self._store.db, table.name
        columns = [row[1] for row in db.execute(f"PRAGMA table_info({name})")]
        last_id = number(db, f"SELECT max(id) FROM {name}") if "id" in columns else None
        first_change = number(db, f"SELECT max(change) FROM {name}") if "change" in columns else 0
        changes = count(1 + max(first_change, self._store.facts.get(LAST_CHANGE, 0)))
        claimed: set[int] = set()
        forward: list[tuple[str, int, int]] = []
        emptied: set[int] = set()
        for row, identity, newness in self._rows(table, columns):
            old_id = row.pop("id", None)
            later = {each: row[each] for each, other in table.references.items() if other == name}
            if not self._renumber(table, row):
                continue
            if table.identity:
                key = [row.get(part, value) for part, value in identity.items()]
                found = self._find(table, row, key, last_id, claimed)
            elif self._takes_part(table, row, emptied):
                found = None
            else:
                continue
            if "change" in row:
                row["change"] = next(changes)
            new_id = self._put(table, row, found, newness)
            if old_id is not None:
                self._ids[name][old_id] = new_id
                if new_id in self._added[name] or new_id in self._replaced[name]:
                    forward += [(c, new_id, to) for c, to in later.items() if to and not row[c]]
        for column, new_id, target in forward:
            values = self._ids[name].get(target), new_id
            db.execute(f"UPDATE {name} SET {column} = ? WHERE id = ?", values)

    def _rows(self, table: Table, columns: list[str]) -> Iterator[tuple[Row, Row, Any]]:
        """Each of the source's rows, with the values of its identity and of `newer`."""
        selected = ", ".join(
            [*(f'"{each}"' for each in columns), *table.identity, table.newer or "0"]
        )
        order = " ORDER BY id" if "id" in columns else ""
        for *values, newness in self._source.db.execute(
            f"SELECT {selected} FROM {table.name}{order}"
        ):
            identity = dict(zip(table.identity, values[len(columns) :], strict=True))
            yield dict(zip(columns, values, strict=False)), identity, newness

    def _renumber(self, table: Table, row: Row) -> bool:
        """False for a row whose owner is missing."""
        for column, other in table.references.items():
            if old := row[column]:
                row[column] = self._ids[other].get(old)
                if row[column] is None and column == table.owner:
                    return False
                if row[column] is None and other != table.name:
                    row[column] = 0
        if table.adapt:
            table.adapt(row, self._ids)
        return True

    def _find(
        self, table: Table, row: Row, key: list[Any], last_id: int | None, claimed: set[int]
    ) -> tuple[int, Any] | None:
        """The id and the newness of our own row for the same thing. Each stands for only one."""
        if table.owner and row[table.owner] in self._added[table.references[table.owner]]:
            return None
        same = " AND ".join(f"{part} IS ?" for part in table.identity)
        own_id = "0" if last_id is None else "id"
        query = f"SELECT {own_id}, {table.newer or 0} FROM {table.name} WHERE {same}"
        for found, newness in self._store.db.execute(query, key):
            if last_id is None or (found <= last_id and found not in claimed):
                claimed.add(found)
                return found, newness
        return None

    def _takes_part(self, table: Table, row: Row, emptied: set[int]) -> bool:
        """A row with no identity, such as a page's text, comes with its owner and ousts ours."""
        assert table.owner
        owner, owners = row[table.owner], table.references[table.owner]
        if owner in self._replaced[owners] and owner not in emptied:
            emptied.add(owner)
            self._store.db.execute(f"DELETE FROM {table.name} WHERE {table.owner} = ?", (owner,))
        return owner in self._added[owners] or owner in self._replaced[owners]

    def _put(self, table: Table, row: Row, found: tuple[int, Any] | None, newness: Any) -> int:
        db, name = self._store.db, table.name
        if found and not newness > found[1]:
            return found[0]
        if name == "responses":
            self._copy_record(row)
        if "changed_at" in row:
            row["changed_at"] = timestamp()
        if found and found[0]:
            row["id"] = found[0]
        columns, marks = ", ".join(f'"{each}"' for each in row), ", ".join("?" * len(row))
        cursor = db.execute(f"REPLACE INTO {name} ({columns}) VALUES ({marks})", [*row.values()])
        new_id = row.get("id") or cursor.lastrowid or 0
        (self._replaced if found else self._added)[name].add(new_id)
        return new_id

    def _copy_record(self, row: Row) -> None:
        record = self._source.archive.record_at(row["warc"], row["offset"], row["length"])
        row["warc"], row["offset"], row["length"] = self._store.archive.append(record)

    def _merge_facts(self) -> None:
        ours, theirs = self._store.facts, self._source.facts
        for command in set(self._source.runs.commands()):
            if ours.get(f"{command}.bounds") is not None:
                own, other = load_scope(ours, command), load_scope(theirs, command)
                sites, hosts = own.sites + other.sites, own.trusted_hosts + other.trusted_hosts
                by_site = other.by_site | own.by_site
                save_scope(ours, command, SavedScope(own.bounds, [*{*sites}], by_site, [*{*hosts}]))
        for name, value in self._source.db.execute("SELECT name, value FROM facts"):
            if not name.startswith(_NOT_MERGED):
                self._store.db.execute("INSERT OR IGNORE INTO facts VALUES (?, ?)", (name, value))

    def _copy_attachments(self) -> None:
        top = self._store.folder.resolve() / "attachments"
        for (path,) in self._source.db.execute("SELECT path FROM attachments"):
            theirs, ours = self._source.folder / path, self._store.folder / path
            # The other collection may be a stranger's, and must not choose where we write.
            if not ours.resolve().is_relative_to(top) or theirs.is_symlink():
                self._store.db.execute("DELETE FROM attachments WHERE path = ?", (path,))
            elif theirs.is_file() and not (
                ours.exists() and ours.stat().st_size == theirs.stat().st_size
            ):
                ours.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(theirs, ours)

    def _follow_topic(self, has_crawled: bool) -> None:
        """A collection has one topic. Taking theirs would change what our own crawl follows."""
        store, theirs = self._store, self._source.topic
        if store.topic is None and theirs is not None:
            if has_crawled:
                store.db.execute("UPDATE pages SET relevance = NULL")
                self.notes.append(f"Its topic, {theirs!r}, was not taken over; --topic sets one.")
                return
            store.facts.put("topic", theirs)
        if store.topic is not None and self.taken["page"]:
            invalidate_all(store)
            TopicTrainer(store)
            registry.follow_topic(store)
