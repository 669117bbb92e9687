"""Signs that submitting a form would do something. They overrule the classifier."""

import re
from urllib.parse import unquote

from salticid.crawlers.databases.forms.cues import cues_in, plain_words
from salticid.crawlers.databases.forms.model import Form

_ACTING_CUES = frozenset({"login", "register", "recover", "contact", "subscribe", "order"})
_PRIVATE_CUES = frozenset({"password", "payment", "captcha"})
_ADDRESS_BOX = re.compile(r" e ?mail|correo|courriel|邮箱|メール|^ mail $")
_ACTING_BUTTON = re.compile(
    r" (?:book(?! search| finder)|reserve|pay|order(?! by)|bid|join|post|save|delete|upload|vote"
    r"|create|confirm|request|call me|apply (?:now|for)|log ?out|sign ?out|send(?= (?!query)\w)"
    r"|buchen|réserver|reservar|prenota|забронировать) "
)
_SEARCH_FIRST = re.compile(r" (?:search|find|look ?up|filter|browse|reset|clear) ")
_ACTING_ADDRESS = re.compile(
    r" (?:log ?(?:in|on|out|off)|sign ?(?:in|up|out)|(?:un)?subscribe|checkout|cart|basket|delete"
    r"|remove|vote|upload|send ?mail|form ?mail) "
)
# These are also what some databases hold: a register of charities, say.
_DOUBTFUL_ADDRESS = re.compile(
    r" (?:register|contact|order|newsletter|subscription|feedback|comments?|add|new|save|buy) "
)
_NAMES_AN_ACTION = re.compile(r"action|act|do|op|cmd|task|mode", re.IGNORECASE)


def may_act(form: Form, target: str) -> bool:
    """Whether submitting the form may change something. `target` is the action as written."""
    if _asks_for_secrets(form) or any(map(_button_acts, form.buttons)):
        return True
    address = _address_words(form, target)
    if _ACTING_ADDRESS.search(address):
        return True
    if "search" in cues_in(f"{address} {plain_words(' '.join(form.buttons))}"):
        return False
    return bool(_DOUBTFUL_ADDRESS.search(address)) or _takes_a_message(form)


def _asks_for_secrets(form: Form) -> bool:
    """Whether it asks for a password, a file, a payment or an e-mail address."""
    for field in form.inputs:
        if field.kind in ("password", "file", "email"):
            return True
        if field.kind in ("text", "number", "tel"):
            names = [plain_words(text) for text in (field.name, field.label, field.placeholder)]
            if any(map(_ADDRESS_BOX.search, names)) or _PRIVATE_CUES & set(cues_in(names[0])):
                return True
    return False


def _button_acts(text: str) -> bool:
    words = plain_words(text)
    cues = cues_in(words)
    # "Search contacts" searches, but "Save this search" does not.
    if _SEARCH_FIRST.match(words) and not {"subscribe", "password"}.intersection(cues):
        return False
    return bool(_ACTING_CUES.intersection(cues) or _ACTING_BUTTON.match(words))


def _address_words(form: Form, target: str) -> str:
    """The end of the action's path, and any parameter that names what the server is to do."""
    # The page's own address tells where a form stands, not what it does.
    path, _, query = ("" if target.startswith("javascript:") else target).partition("?")
    segments = path.partition("#")[0].rstrip("/").split("/")[3 if "//" in path[:8] else 0 :]
    pairs = [pair.partition("=")[::2] for pair in query.split("&")]
    pairs += [(field.name, field.value or "") for field in form.fields if field.kind == "hidden"]
    verbs = [value[:60] for name, value in pairs if _NAMES_AN_ACTION.fullmatch(name)]
    return plain_words(" ".join([*map(unquote, segments[-2:]), *verbs]))


def _takes_a_message(form: Form) -> bool:
    boxes = [field for field in form.inputs if field.kind in ("text", "tel", "textarea")]
    cues = cues_in(plain_words(" ".join(f"{field.name} {field.label}" for field in boxes)))
    return "phone" in cues or any(field.kind in ("textarea", "tel") for field in boxes)
