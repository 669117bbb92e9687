"""Reading a page of search results: a list, which a button may continue."""

from msgspec.structs import asdict

from salticid.crawlers.databases.forms.classifier import read_forms
from salticid.crawlers.databases.forms.model import BUTTON_KINDS, submission
from salticid.crawlers.databases.results.model import ResultPage
from salticid.page.document import Document
from salticid.page.listing.messages import says_next
from salticid.page.listing.model import ListTemplate
from salticid.page.listing.reader import read_listing


def read_results(document: Document, template: ListTemplate) -> ResultPage:
    results = ResultPage(**asdict(read_listing(document, template)))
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
