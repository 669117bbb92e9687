"""Whether a form opens a database on the topic."""

import math

from salticid.learn.encoder import Encoder
from salticid.model.form import Form


def form_relevance(
    words: str, encoder: Encoder, form: Form, page_title: str = "", page_text: str = ""
) -> float:
    """From 0 to 1; 0.5 or more is on the topic."""
    if form.site_search:
        return 0.0
    options = " ".join(option.text for field in form.inputs for option in field.options[:4])
    topic, own = encoder.encode([words, f"{page_title} {form.heading} {form.text} {options}"])
    return 1 / (1 + math.exp(-20 * (float(topic @ own) - 0.3)))
