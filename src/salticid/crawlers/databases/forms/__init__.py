"""Reading the forms of any page: their fields, and what each form is for."""

from salticid.crawlers.databases.forms.reader import read_forms

__all__ = ["read_forms"]
