"""Texts as vectors, by the best model that can be had."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from salticid.learn.hub import MODEL_FILE, REPOSITORY, HubError, cached_model, download_model
from salticid.learn.sentences import SentenceModel
from salticid.learn.vectors import Floats
from salticid.learn.words import WordTable
from salticid.model.errors import UsageError

_VARIABLE = "SALTICID_MODEL"
_BUILT_IN = "builtin"
_MOST_TOKENS = 254
_FOLDER_FILES = (MODEL_FILE, Path(MODEL_FILE).name, "onnx/model.onnx", "model.onnx")
_PROBE = "The farmer sold apples and cheese at the market."

_loaded: dict[str, "Encoder"] = {}


class Encoder:
    """The word table, and the sentence model if there is one. Their vectors share a space."""

    def __init__(self, table: WordTable, model: SentenceModel | None = None) -> None:
        self.table = table
        self.model = model
        self.name = "all-MiniLM-L6-v2/1" if model else "builtin/1"

    def encode(self, texts: Sequence[str]) -> Floats:
        """A unit vector for the start of each text; zero for one without words."""
        starts = (text[: 10 * _MOST_TOKENS] for text in texts)
        return self.embed([self.table.tokenize(start)[:_MOST_TOKENS] for start in starts])

    def embed(self, texts: Sequence[Sequence[int]]) -> Floats:
        """Like `encode`, for texts that the table has tokenised."""
        if self.model is None:
            return self.table.embed(texts)
        vectors = self.table.project(self.model.embed(texts))
        vectors[[not tokens for tokens in texts]] = 0
        return vectors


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
    probe = [table.tokenize(_PROBE)]
    try:
        encoder = Encoder(table, SentenceModel(path))
        agreement = encoder.embed(probe)[0] @ table.embed(probe)[0]
    except Exception:  # ONNX Runtime's errors share no base class.
        return None
    return encoder if agreement > 0.6 else None
