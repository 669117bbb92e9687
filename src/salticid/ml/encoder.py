"""Embed texts with a sentence model where it is available, and otherwise with a word table.

There is an encoder for English and one for other languages. All their vectors share a space, so
each text is embedded by the encoder of its own language, and can be compared with any other.
"""

import os
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from salticid.core.errors import UsageError, notify
from salticid.ml.hub import ENGLISH, MULTILINGUAL, HubError, ModelFile, cached_model, fetch_model
from salticid.ml.models import EnglishModel, MultilingualModel, SentenceModel
from salticid.ml.vectors import Floats
from salticid.ml.words import OTHER, WordTable, is_english, word_table

VARIABLE = "SALTICID_MODEL"
_BUILT_IN = "builtin"
_FOLDER_FILES = {
    ENGLISH: (ENGLISH.file, Path(ENGLISH.file).name, "onnx/model.onnx", "model.onnx"),
    MULTILINGUAL: (f"{MULTILINGUAL.name}/{MULTILINGUAL.file}",),
}
_FAIR_SHARE = 0.2
_FEW_TEXTS = 2
_MANY_TEXTS = 200
_PROBE = "The farmer sold apples and cheese at the market."


class Encoder:
    """A word table, and its sentence model if there is one."""

    def __init__(self, table: WordTable, model: SentenceModel | None = None) -> None:
        self.table = table
        self.has_model = model is not None
        self.name = model.name if model else table.name
        """Stored with vectors, to say what made them."""
        self._model = model

    def encode(self, texts: Sequence[str], most_tokens: int = 254) -> Floats:
        """A unit vector for the start of each text; zero for one without words."""
        table, starts = self.table, [text[: 8 * most_tokens] for text in texts]
        if self._model is None:
            return table.encode(starts)
        pieces = [
            table.model_tokens(start)[:most_tokens] if table.can_read(start) else []
            for start in starts
        ]
        vectors = table.project(self._model.embed(pieces))
        unread = [row for row, tokens in enumerate(pieces) if not tokens]
        vectors[unread] = table.encode([starts[row] for row in unread])
        return vectors


EncoderFor = Callable[[str | None], Encoder]
"""Gives the encoder of a language."""


def load_encoder(language: str | None = None, download: bool = True) -> Encoder:
    """The encoder for an ISO 639-1 code. None is taken for English.

    `SALTICID_MODEL` says where its model is: in a folder, nowhere (`builtin`), or by default on the
    hub. Without `download`, a model that is not on this machine yet is done without.
    """
    model = ENGLISH if is_english(language) else MULTILINGUAL
    choice = os.environ.get(VARIABLE, "")
    if not (download or choice or cached_model(model)):
        choice = _BUILT_IN
    return _load(model, choice)


class Encoders:
    """Chooses the encoder of each text in a crawl or a collection.

    A few strays among English texts are left to the multilingual table, so that they cause no
    large download.
    """

    def __init__(self, load: EncoderFor = load_encoder) -> None:
        self._load = load
        self._texts = self._foreign = 0
        self._uses_both_models = False

    def count(self, language: str | None, texts: int = 1) -> None:
        self._texts += texts
        self._foreign += 0 if is_english(language) else texts

    def of(self, language: str | None) -> Encoder:
        if is_english(language):
            return self._load(language)
        enough = min(max(_FEW_TEXTS, _FAIR_SHARE * self._texts), _MANY_TEXTS)
        self._uses_both_models |= self._foreign >= enough
        return self._load(OTHER) if self._uses_both_models else table_encoder(OTHER)


def encoder_at_hand(language: str | None) -> Encoder:
    """For a lone text, which is no reason for the large download."""
    return load_encoder(language, download=is_english(language))


def table_encoder(language: str | None = None) -> Encoder:
    """Like `load_encoder`, but never with a sentence model."""
    return _load(ENGLISH if is_english(language) else MULTILINGUAL, _BUILT_IN)


@cache
def _load(model: ModelFile, choice: str) -> Encoder:
    if choice == _BUILT_IN:
        return Encoder(_table_of(model))
    return _from_folder(model, Path(choice).expanduser()) if choice else _from_hub(model)


def _table_of(model: ModelFile) -> WordTable:
    return word_table("en" if model is ENGLISH else OTHER)


def _fall_back(model: ModelFile, cause: str) -> Encoder:
    notify(f"Using the built-in word table for {model.purpose}, which is less exact: {cause}.")
    return Encoder(_table_of(model))


def _from_folder(model: ModelFile, folder: Path) -> Encoder:
    found = {
        each: folder / name
        for each, names in _FOLDER_FILES.items()
        for name in reversed(names)
        if (folder / name).is_file()
    }
    wanted = f"{model.file} of {model.repository} at {folder / _FOLDER_FILES[model][0]}"
    remedy = f"put {wanted}, or say {_BUILT_IN}"
    if not found:
        raise UsageError(f"{VARIABLE}: there is no model in {folder}; {remedy}")
    if model not in found:
        return _fall_back(model, f"{VARIABLE} has no model for that. To add it, put {wanted}")
    encoder = _open(model, found[model])
    if encoder is None:
        raise UsageError(f"{VARIABLE}: {found[model]} is damaged or is another model; {remedy}")
    return encoder


def _from_hub(model: ModelFile) -> Encoder:
    try:
        path = fetch_model(model)
    except HubError as error:
        return _fall_back(
            model,
            f"{model.name} could not be downloaded ({error}). Run again when online, or set "
            f"{VARIABLE} to a folder with the model, or to {_BUILT_IN}",
        )
    damaged = f"{path.resolve()} is damaged. Delete it to download it again"
    return _open(model, path) or _fall_back(model, damaged)


def _open(model: ModelFile, path: Path) -> Encoder | None:
    """An encoder, if the file is the model that the table was distilled from."""
    table = _table_of(model)
    try:
        encoder = Encoder(table, (EnglishModel if model is ENGLISH else MultilingualModel)(path))
        agreement = encoder.encode([_PROBE])[0] @ table.encode([_PROBE])[0]
    except Exception:  # ONNX Runtime's errors share no base class.
        return None
    return encoder if agreement > 0.6 else None
