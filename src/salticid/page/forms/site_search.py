"""Telling a site's plain search box from a form that opens a database."""

from salticid.model.form import Form


def is_site_search(form: Form) -> bool:
    return [field.kind for field in form.inputs] == ["text"]
