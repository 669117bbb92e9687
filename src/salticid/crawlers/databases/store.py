"""The tables of `forms`: the forms, the sites that they were sought on, and the harvests' logs."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

import msgspec

from salticid.core.page import PageContent
from salticid.core.text import timestamp
from salticid.crawlers.databases.discovery.site import SiteState, site_name
from salticid.crawlers.databases.forms.model import Form, form_key
from salticid.crawlers.databases.results.model import QueryResponse
from salticid.store.repository import Repository, number, to_json
from salticid.store.schema import change_triggers

TABLES = """
-- What `forms` knows of each site that it has met, as JSON. Its rankers relearn from these.
CREATE TABLE sites (name TEXT PRIMARY KEY, state TEXT NOT NULL);

CREATE TABLE forms (
    id INTEGER PRIMARY KEY,
    key INTEGER NOT NULL UNIQUE,  -- the same wherever the form stands
    change INTEGER NOT NULL UNIQUE,
    site TEXT NOT NULL,
    page INTEGER NOT NULL,  -- the key of the page that is shown for it
    page_url TEXT NOT NULL,
    title TEXT NOT NULL,
    language TEXT,
    text TEXT NOT NULL,  -- its labels and options
    form TEXT NOT NULL,  -- JSON
    searchable INTEGER NOT NULL,
    relevance REAL,
    is_database INTEGER NOT NULL,
    fetched_at TEXT NOT NULL,
    changed_at TEXT,
    gone_at TEXT,
    harvest TEXT,  -- how far it got, or why it was not made
    harvest_detail TEXT
);

CREATE TABLE form_pages (
    page INTEGER NOT NULL,
    form INTEGER NOT NULL,
    PRIMARY KEY (page, form)
) WITHOUT ROWID;
CREATE INDEX form_pages_of_form ON form_pages (form);

-- Each result page of a form's latest harvest, as JSON. A harvest resumes by going through them.
CREATE TABLE answers (id INTEGER PRIMARY KEY, form INTEGER NOT NULL, answer TEXT NOT NULL);
CREATE INDEX answers_of_form ON answers (form);

CREATE VIEW form_documents (id, change, url, title, text, author, date, language, parent) AS
SELECT id, change, page_url, title, text, NULL, NULL, language, page_url FROM forms
WHERE searchable;

-- A record's first line stands for its title.
CREATE VIEW record_documents (id, change, url, title, text, author, date, language, parent) AS
SELECT id, change, coalesce(url, page_url),
    substr(text, 1, min(instr(text || char(10), char(10)) - 1, 200)),
    text, NULL, NULL, (SELECT language FROM forms WHERE forms.id = records.form), form
FROM records;
""" + change_triggers("forms", "title, text, gone_at")
_OPTIONS_INDEXED = 200
_NEXT_CHANGE = "(SELECT coalesce(max(change), 0) + 1 FROM forms)"
_ROW = """
SELECT form, id, site, page, page_url, title, relevance, fetched_at, changed_at, gone_at,
    harvest, harvest_detail,
    (SELECT count(*) FROM form_pages WHERE form = forms.id) AS pages,
    (SELECT count(*) FROM records WHERE form = forms.id) AS records
FROM forms
"""
_RANK = """
gone_at IS NOT NULL, round(relevance, 1) DESC, records DESC, relevance DESC,
json_extract(form, '$.site_search'), id
"""


HarvestState = Literal[
    "running", "complete", "little new", "no records", "failed", "barred", "needs POST", "skipped"
]


LAST_OPENED = "forms.last_opened"
"""Names the fact that holds the id of the last record whose own page was read for `--fields`."""
UNREAD_RECORDS = "forms.unread_records"
"""And the one that counts the records up to there which have no page that could be read."""


class HarvestStatus(NamedTuple):
    """How far a harvest got, and why."""

    state: HarvestState
    detail: str | None = None


class FormRow(NamedTuple):
    """A stored form, with its page and its counts."""

    form: Form
    id: int
    site: str
    page: int
    page_url: str
    title: str
    relevance: float | None
    fetched_at: str
    changed_at: str
    gone_at: str | None
    harvest: HarvestState | None
    harvest_detail: str | None
    pages: int
    records: int


class Forms(Repository):
    """The table of forms, and of the pages that show each."""

    def put(
        self, form: Form, is_database: bool, page_key: int, page: PageContent, fetched_at: str
    ) -> tuple[int, bool]:
        """Store a form. Returns its id, and whether exports show this page for it."""
        key = form_key(form)
        query = "SELECT id, page = ? OR gone_at IS NOT NULL FROM forms WHERE key = ?"
        form_id, is_shown = self._db.execute(query, (page_key, key)).fetchone() or (0, True)
        if is_shown:
            where = site_name(page.url), page_key, page.url, page.title, page.language, fetched_at
            what = _words(form), to_json(form), form.searchable
            columns = (
                "site, page, page_url, title, language, fetched_at, text, form, searchable,"
                " relevance, is_database, gone_at, change"
            )
            (form_id,) = self._db.execute(
                f"INSERT INTO forms (key, {columns}) VALUES ({'?, ' * 12}NULL, {_NEXT_CHANGE})"
                f" ON CONFLICT (key) DO UPDATE SET ({columns})"
                f" = (excluded.{columns.replace(', ', ', excluded.')}) RETURNING id",
                (key, *where, *what, form.relevance, is_database),
            ).fetchone()
        self._db.execute("INSERT OR IGNORE INTO form_pages VALUES (?, ?)", (page_key, form_id))
        return form_id, bool(is_shown)

    def unlink_page(self, page: int, but: Iterable[int] = ()) -> None:
        """The page has lost all forms but these. Those that are exported with it count as gone."""
        rows = self._db.execute("SELECT form FROM form_pages WHERE page = ?", (page,))
        for form in {form for (form,) in rows}.difference(but):
            self._db.execute("DELETE FROM form_pages WHERE page = ? AND form = ?", (page, form))
            self._db.execute(
                "UPDATE forms SET gone_at = ? WHERE id = ? AND page = ?", (timestamp(), form, page)
            )

    def set_relevance(self, form: int, relevance: float | None, is_database: bool) -> None:
        query = "UPDATE forms SET relevance = ?, is_database = ? WHERE id = ?"
        self._db.execute(query, (relevance, is_database, form))

    def set_harvest_status(self, form: int, status: HarvestStatus | None) -> None:
        query = "UPDATE forms SET harvest = ?, harvest_detail = ? WHERE id = ?"
        self._db.execute(query, (*(status or (None, None)), form))

    def relevance_by_key(self) -> dict[int, float | None]:
        return dict(self._db.execute("SELECT key, relevance FROM forms"))

    def get(self, form: int) -> FormRow | None:
        return next(self._rows("id = ?", form), None)

    def rows(self, min_relevance: float | None = None) -> Iterator[FormRow]:
        return self._rows("? IS NULL OR relevance >= ? ORDER BY id", min_relevance, min_relevance)

    def databases(self, limit: int = -1, offset: int = 0) -> list[FormRow]:
        """The forms that open a database, by relevance and then by size."""
        return list(self._rows(f"is_database ORDER BY {_RANK} LIMIT ? OFFSET ?", limit, offset))

    def count(self) -> int:
        return number(self._db, "SELECT count(*) FROM forms")

    def count_databases_with_gone(self) -> int:
        return number(self._db, "SELECT count(*) FROM forms WHERE is_database")

    def count_databases(self) -> dict[HarvestState | None, int]:
        """Count the databases that are not gone, by the state of their harvest."""
        query = "SELECT harvest, count(*) FROM forms WHERE is_database AND gone_at IS NULL"
        return dict(self._db.execute(f"{query} GROUP BY harvest ORDER BY 2 DESC"))

    def _rows(self, clause: str, *values: Any) -> Iterator[FormRow]:
        for text, *rest in self._db.execute(f"{_ROW} WHERE {clause}", values):
            yield FormRow(msgspec.json.decode(text, type=Form), *rest)


class Sites(Repository):
    """The table of sites. Each row is a `SiteState` as JSON."""

    def put(self, sites: Iterable[SiteState]) -> None:
        query = "INSERT INTO sites VALUES (?, ?) ON CONFLICT DO UPDATE SET state = excluded.state"
        self._db.executemany(query, ((site.name, to_json(site)) for site in sites))

    def all(self) -> list[SiteState]:
        rows = self._db.execute("SELECT state FROM sites ORDER BY rowid")
        return [msgspec.json.decode(state, type=SiteState) for (state,) in rows]

    def count(self) -> tuple[int, int]:
        """How many sites are known, and how many of those were entered."""
        query = "SELECT count(*), count(json_extract(state, '$.chance')) FROM sites"
        known, entered = self._db.execute(query).fetchone()
        return known, entered

    def pages_linking_to(self, site: str, command: str, limit: int) -> list[str]:
        """The URLs of stored pages that link to the site, and that the command has not seen."""
        rows = self._db.execute(
            "SELECT url FROM pages CROSS JOIN links ON page = id WHERE url LIKE 'http%'"
            " AND NOT EXISTS (SELECT 1 FROM urls WHERE key = pages.key AND command = ?1)"
            " AND NOT instr(url, ?2)"
            " AND instr(replace(unpack(links), '//www.', '//'), '//' || ?2) LIMIT ?3",
            (command, f"{site}/", limit),
        )
        return [url for (url,) in rows]


class ResponseLog(Repository):
    """The responses of each unfinished harvest. It resumes by replaying them."""

    def add(self, form: int, response: QueryResponse) -> None:
        self._db.execute("INSERT INTO answers VALUES (NULL, ?, ?)", (form, to_json(response)))

    def of_form(self, form: int) -> list[tuple[int, QueryResponse]]:
        query = "SELECT id, answer FROM answers WHERE form = ? ORDER BY id"
        rows = self._db.execute(query, (form,))
        return [(row, msgspec.json.decode(text, type=QueryResponse)) for row, text in rows]

    def forget(self, form: int, since: int = 0) -> None:
        self._db.execute("DELETE FROM answers WHERE form = ? AND id >= ?", (form, since))


def _words(form: Form) -> str:
    """What a search for the form may match."""
    lines = [form.heading]
    for field in form.inputs:
        options = ", ".join(option.text for option in field.options[:_OPTIONS_INDEXED])
        lines.append(": ".join(filter(None, (field.label or field.placeholder, options))))
    return "\n".join(filter(None, [*lines, *form.buttons]))
