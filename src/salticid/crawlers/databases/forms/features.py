"""What the classifier sees of a form: its structure, and the words in each of its parts."""

from collections import Counter

from salticid.crawlers.databases.forms.cues import cues_in, plain_words
from salticid.crawlers.databases.forms.markup import Draft
from salticid.crawlers.databases.forms.model import Form

_MOST_CHARACTERS = 600
_GRAM = 4
_WORD_WEIGHT, _GRAM_WEIGHT, _CUE_WEIGHT, _STRUCTURE_WEIGHT = 1.0, 1.0, 0.5, 0.5


def features_of(draft: Draft) -> dict[str, float]:
    features = dict.fromkeys(_structure(draft.form), _STRUCTURE_WEIGHT)
    for part, text in _parts(draft).items():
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


def _parts(draft: Draft) -> dict[str, str]:
    form, inputs = draft.form, draft.form.inputs
    prompts = [field.value or "" for field in inputs if field.kind in ("text", "email")]
    prompts += [f"{field.label} {field.placeholder}" for field in inputs]
    unseen = [field for field in form.fields if field.kind in ("hidden", "submit", "image")]
    return {
        "button": " ".join(form.buttons),
        "name": " ".join(field.name for field in inputs),
        "label": " ".join(prompts),
        "hidden": " ".join(f"{field.name} {(field.value or '')[:20]}" for field in unseen),
        "action": draft.target.split("/", 3)[-1] if "//" in draft.target[:8] else draft.target,
        "style": draft.styling,
        "control": draft.control_styling,
        "link": draft.link_text,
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
