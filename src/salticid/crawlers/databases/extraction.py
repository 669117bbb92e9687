"""What `forms` reads from a page: its forms, or the records that a query brought."""

from salticid.crawlers.databases.forms import read_forms
from salticid.crawlers.databases.forms.model import BUTTON_KINDS, Form
from salticid.crawlers.databases.harvest.inputs import submission
from salticid.crawlers.databases.results import read_results
from salticid.crawlers.databases.results.model import Guide, ResultPage
from salticid.crawlers.databases.results.notices import says_next
from salticid.page.document import Document
from salticid.page.page import ParsedPage


def extract(page: ParsedPage, meta: Guide | None) -> list[Form] | ResultPage:
    document = page.document
    if meta is None:
        return read_forms(document) if document else []
    if document is None:
        return ResultPage()
    results = read_results(document, meta)
    if results.records and results.next_url is None:
        results.next_url, results.next_data = _next_by_button(document)
    return results


def _next_by_button(document: Document) -> tuple[str | None, str | None]:
    """The request of a "Next" button that sends a query to this same page again."""
    address = document.url.partition("?")[0]
    buttons = document.tree.css("button,input[type=submit]")
    if not any(says_next(each.text() or each.attrs.sget("value")) for each in buttons):
        return None, None
    for form in read_forms(document):
        is_pager = form.searchable or not form.inputs
        if is_pager and not form.fault and form.action.partition("?")[0] == address:
            for field in form.fields:
                if field.kind in BUTTON_KINDS and says_next(field.label):
                    return submission(form, {}, field)
    return None, None
