"""The tables of forums."""

TABLES = """
CREATE VIEW post_documents (id, change, url, title, text, author, date, language, parent) AS
SELECT 0, 0, '', '', '', NULL, NULL, NULL, NULL WHERE 0;
"""
