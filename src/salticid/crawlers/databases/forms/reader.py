"""Reading a page's forms, and judging what each is for."""

from salticid.crawlers.databases.forms.classifier import Classifier, trained_classifier
from salticid.crawlers.databases.forms.cues import cues_in, plain_words
from salticid.crawlers.databases.forms.features import features_of
from salticid.crawlers.databases.forms.markup import Draft, read_drafts
from salticid.crawlers.databases.forms.model import Form
from salticid.crawlers.databases.forms.safety import may_act
from salticid.crawlers.databases.forms.site_search import is_site_search
from salticid.page.document import Document

_SURE = 0.7


def read_forms(document: Document) -> list[Form]:
    """The page's forms, in document order."""
    return [judge(draft, trained_classifier()) for draft in read_drafts(document)]


def judge(draft: Draft, classifier: Classifier) -> Form:
    form = draft.form
    chances = classifier.chances(features_of(draft))
    form.type = max(chances, key=chances.__getitem__)
    form.probability = chances[form.type]
    form.searchable = form.type == "search" and _can_be_queried(draft)
    form.site_search = form.type == "search" and is_site_search(draft)
    return form


def _can_be_queried(draft: Draft) -> bool:
    form = draft.form
    prompts = [plain_words(f"{field.name} {field.label}") for field in form.inputs]
    only_rearranges = all(cues_in(prompt) == ["display"] for prompt in prompts)
    if only_rearranges or may_act(form, draft.target):
        return False
    said = plain_words(" ".join([*form.buttons, form.heading, draft.target, draft.styling]))
    return form.probability >= _SURE or bool({"search", "filter"} & set(cues_in(said)))
