"""The exports of forms and of records."""

from salticid.export.table import Table

TABLES: dict[str, Table] = {}
