"""The tables of forms, of the sites that they were sought on, and of their records."""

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
"""
