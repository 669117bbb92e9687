"""The export of posts."""

from salticid.export.table import Table

TABLES: dict[str, Table] = {}
