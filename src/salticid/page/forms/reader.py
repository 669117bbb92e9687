"""Reading a page's forms, and judging what each is for."""

from salticid.model.form import Form
from salticid.page.document import Document
from salticid.page.forms.classifier import Classifier, trained_classifier
from salticid.page.forms.features import features_of
from salticid.page.forms.markup import Draft, read_drafts
from salticid.page.forms.safety import may_act
from salticid.page.forms.site_search import is_site_search


def read_forms(document: Document) -> list[Form]:
    """The page's forms, in document order."""
    return [judge(draft, trained_classifier()) for draft in read_drafts(document)]


def judge(draft: Draft, classifier: Classifier) -> Form:
    form = draft.form
    chances = classifier.chances(features_of(draft))
    form.type = max(chances, key=chances.__getitem__)
    form.probability = chances[form.type]
    form.searchable = form.type == "search" and not may_act(form)
    form.site_search = form.type == "search" and is_site_search(form)
    return form
