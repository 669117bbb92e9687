"""The tables of forms."""

TABLES = """
CREATE VIEW form_documents (id, change, url, title, text, author, date, language, parent) AS
SELECT 0, 0, '', '', '', NULL, NULL, NULL, NULL WHERE 0;
"""
