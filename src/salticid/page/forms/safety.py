"""Signs that submitting a form would do something. They overrule the classifier."""

import re

from salticid.model.form import Form
from salticid.page.forms.cues import cues_in, plain_words

_ACTING_CUES = frozenset({"login", "register", "recover", "contact", "subscribe", "order"})
_ADDRESS_BOX = re.compile(r" e ?mail ")


def may_act(form: Form) -> bool:
    if any(field.kind in ("password", "file", "email") for field in form.fields):
        return True
    if any(_ADDRESS_BOX.search(plain_words(field.name)) for field in form.inputs):
        return True
    return any(_ACTING_CUES.intersection(cues_in(plain_words(text))) for text in form.buttons)
