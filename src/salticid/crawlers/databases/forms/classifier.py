"""What each form of a page is for: its type, and whether it can be queried.

`training/train_form_types.py` trains the model of types.
"""

import re
from collections import Counter
from functools import cache
from pathlib import Path
from typing import get_args
from urllib.parse import unquote

import numpy as np

from salticid.core.url import host_name
from salticid.crawlers.databases.forms.cues import cues_in, plain_words
from salticid.crawlers.databases.forms.model import Field, Form, FormType
from salticid.crawlers.databases.forms.parser import ParsedForm, parse_forms
from salticid.ml.vectors import Floats
from salticid.page.document import Document

# Signs that submitting a form would do something. They overrule the model.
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

_THE_SITE = re.compile(r" (?:site|website|sitesearch|blog|wiki|web|google|сайту?) |站内|サイト内")
_PLAIN = (
    "a all and any are by enter for go here keyword keywords looking now of ok on or our phrase"
    " please press quick submit term terms text the this to type what word words you your"
)
_PLAIN_WORDS = frozenset(_PLAIN.split())
_MOST_CHARACTERS = 600
_GRAM = 4
_WORD_WEIGHT, _GRAM_WEIGHT, _CUE_WEIGHT, _STRUCTURE_WEIGHT = 1.0, 1.0, 0.5, 0.5
TYPES: tuple[FormType, ...] = get_args(FormType)
WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
_SURE = 0.7


class FormClassifier:
    """A linear model of form types, with a row of weights for each feature."""

    def __init__(self, names: list[str], weights: Floats, bias: Floats) -> None:
        self.rows = {name: row for row, name in enumerate(names)}
        self.weights = weights
        self.bias = bias

    def probabilities(self, features: dict[str, float]) -> dict[FormType, float]:
        known = [name for name in features if name in self.rows]
        values = np.array([features[name] for name in known], np.float32)
        logits = values @ self.weights[[self.rows[name] for name in known]] + self.bias
        odds = np.exp(logits - logits.max())
        return dict(zip(TYPES, (odds / odds.sum()).tolist(), strict=True))


@cache
def trained_classifier() -> FormClassifier:
    with np.load(WEIGHTS_FILE) as stored:
        names = stored["names"].tobytes().decode().split("\n")
        return FormClassifier(names, stored["weights"] * stored["scale"], stored["bias"])


def read_forms(document: Document) -> list[Form]:
    """The page's forms, parsed and classified, in document order."""
    return [classify(parsed, trained_classifier()) for parsed in parse_forms(document)]


def classify(parsed: ParsedForm, classifier: FormClassifier) -> Form:
    """Set the form's type, and whether it is searchable or a site's plain search box."""
    form = parsed.form
    probabilities = classifier.probabilities(features_of(parsed))
    form.type = max(probabilities, key=probabilities.__getitem__)
    form.probability = probabilities[form.type]
    form.searchable = form.type == "search" and _can_be_queried(parsed)
    form.site_search = form.type == "search" and _is_site_search(parsed)
    return form


def _can_be_queried(parsed: ParsedForm) -> bool:
    form = parsed.form
    prompts = [plain_words(f"{field.name} {field.label}") for field in form.inputs]
    only_rearranges = all(cues_in(prompt) == ["display"] for prompt in prompts)
    only_rearranges |= all(_is_page_size(field) for field in form.inputs)
    if only_rearranges or _may_act(form, parsed.target):
        return False
    said = plain_words(" ".join([*form.buttons, form.heading, parsed.target, parsed.styling]))
    return form.probability >= _SURE or bool({"search", "filter"} & set(cues_in(said)))


def _is_page_size(field: Field) -> bool:
    cues = cues_in(plain_words(f"{field.name} {field.label}"))
    return "display" in cues and (field.value or "").isdecimal()


def features_of(parsed: ParsedForm) -> dict[str, float]:
    """What the classifier sees of a form: its structure, and the words in each of its parts."""
    features = dict.fromkeys(_structure(parsed.form), _STRUCTURE_WEIGHT)
    for part, text in _parts(parsed).items():
        words = plain_words(text[:_MOST_CHARACTERS])
        grams = {words[at : at + _GRAM] for at in range(len(words) - _GRAM + 1)}
        features |= _scaled(f"{part} word", set(words.split()), _WORD_WEIGHT)
        features |= _scaled(f"{part} gram", grams, _GRAM_WEIGHT)
        for cue in cues_in(words):
            features[f"{part} cue {cue}"] = features[f"cue {cue}"] = _CUE_WEIGHT
    return features


def _scaled(group: str, names: set[str], length: float) -> dict[str, float]:
    """A group of features as a vector of one length, so that a wordy part does not drown others."""
    return {f"{group} {name}": length / len(names) ** 0.5 for name in names}


def _parts(parsed: ParsedForm) -> dict[str, str]:
    form, inputs = parsed.form, parsed.form.inputs
    prompts = [field.value or "" for field in inputs if field.kind in ("text", "email")]
    prompts += [f"{field.label} {field.placeholder}" for field in inputs]
    unseen = [field for field in form.fields if field.kind in ("hidden", "submit", "image")]
    return {
        "button": " ".join(form.buttons),
        "name": " ".join(field.name for field in inputs),
        "label": " ".join(prompts),
        "hidden": " ".join(f"{field.name} {(field.value or '')[:20]}" for field in unseen),
        "action": parsed.target.split("/", 3)[-1] if "//" in parsed.target[:8] else parsed.target,
        "style": parsed.styling,
        "control": parsed.control_styling,
        "link": parsed.link_text,
        "text": form.text,
        "around": f"{form.heading} {form.context[-80:]}",
        "option": " ".join(option.text for field in inputs for option in field.options[:2]),
    }


def _structure(form: Form) -> list[str]:
    counts = Counter[str](field.kind for field in form.fields)
    counts["box"] = sum(counts[kind] for kind in ("text", "email", "tel", "number", "date"))
    counts["input"] = len(form.inputs)
    kinds = ("box", "input", "password", "textarea", "select", "radio", "checkbox", "email", "file")
    return [
        form.method,
        f"shape {min(counts['box'], 3)} {min(counts['password'], 2)} {min(counts['textarea'], 1)}",
        *(f"{kind} = {min(counts[kind], 3)}" for kind in kinds),
        *(f"{kind} > {n}" for kind in counts for n in (0, 1, 3, 6) if counts[kind] > n),
    ]


def _is_site_search(parsed: ParsedForm) -> bool:
    """Whether a search is one text box, in the page's frame or with no subject of its own."""
    form = parsed.form
    fields = [field for field in form.inputs if not _chooses_scope(field, parsed.in_frame)]
    if [field.kind for field in fields] != ["text"]:
        return False
    box = fields[0]
    prompt = " ".join([box.label, box.placeholder, *form.buttons])
    is_outsourced = any("sitesearch" in field.name for field in form.fields)
    names_the_site = is_outsourced or _THE_SITE.search(plain_words(prompt))
    if parsed.in_frame or len(fields) < len(form.inputs) or names_the_site:
        return True
    return not (parsed.is_featured or _names_a_subject(form, f"{prompt} {form.heading}"))


def _chooses_scope(field: Field, in_frame: bool) -> bool:
    """Whether it is a choice such as that between this site and the web."""
    if in_frame and field.options and "search" in cues_in(plain_words(field.label)):
        return True
    texts = " ".join(option.text for option in field.options)
    return 0 < len(field.options) <= 3 and bool(_THE_SITE.search(plain_words(texts)))


def _names_a_subject(form: Form, prompt: str) -> bool:
    host = host_name(form.action) if form.action.startswith("http") else ""
    return any(
        word not in _PLAIN_WORDS and word not in host and "search" not in cues_in(f" {word} ")
        for word in plain_words(prompt).split()
    )


def _may_act(form: Form, target: str) -> bool:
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
