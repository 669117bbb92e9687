"""The export of questions and answers."""

from salticid.export.table import Table

TABLES: dict[str, Table] = {}
