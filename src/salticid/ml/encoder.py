"""Embed texts with the sentence model where it is available, and otherwise the word table."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from tokenizers import CompiledTokenizer

from salticid.core.errors import UsageError
from salticid.ml.hub import MODEL_FILE, REPOSITORY, HubError, cached_model, download_model
from salticid.ml.sentences import PIECES, SentenceModel
from salticid.ml.vectors import Floats
from salticid.ml.words import WordTable, is_foreign, make_tokenizer, tokenize

_VARIABLE = "SALTICID_MODEL"
_BUILT_IN = "builtin"
_FOLDER_FILES = (MODEL_FILE, Path(MODEL_FILE).name, "onnx/model.onnx", "model.onnx")
_PROBE = "The farmer sold apples and cheese at the market."

_loaded: dict[str, "Encoder"] = {}


class Encoder:
    """The word table, and the sentence model if there is one. Their vectors share a space."""

    def __init__(self, table: WordTable, model: SentenceModel | None = None) -> None:
        self.table = table
        self.has_model = model is not None
        self.name = "all-MiniLM-L6-v2/1" if model else "builtin/1"
        self._model = model

    def encode(self, texts: Sequence[str], most_tokens: int = 254) -> Floats:
        """A unit vector for the start of each text; zero for one without words."""
        starts = [text[: 8 * most_tokens] for text in texts]
        if self._model is None:
            return self.table.encode(starts)
        pieces = [
            [] if is_foreign(start) else tokenize(self._tokenizer, start)[:most_tokens]
            for start in starts
        ]
        vectors = self.table.project(self._model.embed(pieces))
        unread = [row for row, tokens in enumerate(pieces) if not tokens]
        vectors[unread] = self.table.encode([starts[row] for row in unread])
        return vectors

    @cached_property
    def _tokenizer(self) -> CompiledTokenizer:
        return make_tokenizer(self.table.vocabulary[:PIECES])


def load_encoder(notify: Callable[[str], None]) -> Encoder:
    """The encoder that `SALTICID_MODEL` asks for: a folder, `builtin`, or by default the hub's."""
    choice = os.environ.get(_VARIABLE, "")
    if choice not in _loaded:
        table = WordTable()
        if choice == _BUILT_IN:
            _loaded[choice] = Encoder(table)
        elif choice:
            _loaded[choice] = _from_folder(table, Path(choice).expanduser())
        else:
            _loaded[choice] = _from_hub(table, notify)
    return _loaded[choice]


def _from_folder(table: WordTable, folder: Path) -> Encoder:
    remedy = f"name a folder with {MODEL_FILE} of {REPOSITORY}, or say {_BUILT_IN}"
    path = next((folder / name for name in _FOLDER_FILES if (folder / name).is_file()), None)
    if path is None:
        raise UsageError(f"{_VARIABLE}: there is no model in {folder}; {remedy}")
    encoder = _open(table, path)
    if encoder is None:
        raise UsageError(f"{_VARIABLE}: {path} is damaged or is another model; {remedy}")
    return encoder


def _from_hub(table: WordTable, notify: Callable[[str], None]) -> Encoder:
    fallback = "Using the built-in word table, which is less exact"
    try:
        path = cached_model() or download_model(notify)
    except HubError as error:
        notify(
            f"{fallback}: the topic model could not be downloaded ({error}). Run again when "
            f"online, or set {_VARIABLE} to a folder with the model, or to {_BUILT_IN}."
        )
        return Encoder(table)
    encoder = _open(table, path)
    if encoder is None:
        notify(f"{fallback}: {path.resolve()} is damaged. Delete it to download it again.")
    return encoder or Encoder(table)


def _open(table: WordTable, path: Path) -> Encoder | None:
    """An encoder, if the file is the model that the table was distilled from."""
    try:
        encoder = Encoder(table, SentenceModel(path))
        agreement = encoder.encode([_PROBE])[0] @ table.encode([_PROBE])[0]
    except Exception:  # ONNX Runtime's errors share no base class.
        return None
    return encoder if agreement > 0.6 else None
