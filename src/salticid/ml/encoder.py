"""Embed texts with the sentence model where it is available, and otherwise the word table.

The model comes from the Hugging Face hub or its cache, and is run by ONNX Runtime.
"""

import logging
import os
import threading
import time
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import CompiledTokenizer

from salticid.core.errors import UsageError, notify
from salticid.ml.vectors import Floats, unit
from salticid.ml.words import WordTable, is_foreign, make_tokenizer, tokenize, word_table

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
MODEL_FILE = "onnx/model_quantized.onnx"
_ANSWER_SECONDS = 8.0
_STALL_SECONDS = 45.0
PIECES = 30_522
"""The size of the model's vocabulary. The word table's starts with the same pieces."""
_DIMENSIONS = 384
_BATCH = 64
_START, _END = 101, 102
_VARIABLE = "SALTICID_MODEL"
_BUILT_IN = "builtin"
_FOLDER_FILES = (MODEL_FILE, Path(MODEL_FILE).name, "onnx/model.onnx", "model.onnx")
_PROBE = "The farmer sold apples and cheese at the market."


class SentenceModel:
    """all-MiniLM-L6-v2. A text costs about a hundred times what it does in the word table."""

    def __init__(self, path: Path) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])

    def embed(self, texts: Sequence[Sequence[int]]) -> Floats:
        """Unit vectors for tokenised texts."""
        # Texts of one length need no padding, which would cost as much as words do.
        by_length = defaultdict(list)
        for row, tokens in enumerate(texts):
            by_length[len(tokens)].append(row)
        vectors = np.zeros((len(texts), _DIMENSIONS), np.float32)
        for rows in by_length.values():
            for start in range(0, len(rows), _BATCH):
                batch = rows[start : start + _BATCH]
                ids = np.array([[_START, *texts[row], _END] for row in batch], np.int64)
                inputs = {
                    "input_ids": ids,
                    "attention_mask": np.ones_like(ids),
                    "token_type_ids": np.zeros_like(ids),
                }
                vectors[batch] = self._session.run(None, inputs)[0].mean(axis=1)
        return unit(vectors)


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


def load_encoder() -> Encoder:
    """The encoder that `SALTICID_MODEL` asks for: a folder, `builtin`, or by default the hub's."""
    return _load(os.environ.get(_VARIABLE, ""))


@cache
def _load(choice: str) -> Encoder:
    if choice == _BUILT_IN:
        return Encoder(word_table())
    return _from_folder(Path(choice).expanduser()) if choice else _from_hub()


def _from_folder(folder: Path) -> Encoder:
    remedy = f"name a folder with {MODEL_FILE} of {REPOSITORY}, or say {_BUILT_IN}"
    path = next((folder / name for name in _FOLDER_FILES if (folder / name).is_file()), None)
    if path is None:
        raise UsageError(f"{_VARIABLE}: there is no model in {folder}; {remedy}")
    encoder = _open(path)
    if encoder is None:
        raise UsageError(f"{_VARIABLE}: {path} is damaged or is another model; {remedy}")
    return encoder


def _from_hub() -> Encoder:
    fallback = "Using the built-in word table, which is less exact"
    try:
        path = cached_model() or download_model()
    except HubError as error:
        notify(
            f"{fallback}: the topic model could not be downloaded ({error}). Run again when "
            f"online, or set {_VARIABLE} to a folder with the model, or to {_BUILT_IN}."
        )
        return Encoder(word_table())
    encoder = _open(path)
    if encoder is None:
        notify(f"{fallback}: {path.resolve()} is damaged. Delete it to download it again.")
    return encoder or Encoder(word_table())


def _open(path: Path) -> Encoder | None:
    """An encoder, if the file is the model that the table was distilled from."""
    try:
        encoder = Encoder(word_table(), SentenceModel(path))
        agreement = encoder.encode([_PROBE])[0] @ encoder.table.encode([_PROBE])[0]
    except Exception:  # ONNX Runtime's errors share no base class.
        return None
    return encoder if agreement > 0.6 else None


class HubError(Exception):
    """The model could not be downloaded."""


def cached_model() -> Path | None:
    """The model from an earlier download, found without the network."""
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(REPOSITORY, MODEL_FILE)
    return Path(found) if isinstance(found, str) else None


def download_model() -> Path:
    """Download the model into the hub's cache. Raises `HubError` if the download stalls."""
    # The client retries for long, and a name look-up has no time limit: so download in a thread
    # that can be abandoned.
    download = _Download()
    download.start()
    notify(f"Downloading the topic model {REPOSITORY} (23 MB), once.")
    reported = 0
    while download.is_alive():
        if time.monotonic() > download.deadline:
            raise HubError("the hub does not answer")
        if reported < (quarters := int(4 * download.share)) < 4:
            notify(f"Downloading the topic model: {download.share:.0%}")
            reported = quarters
        download.join(0.1)
    if download.path is None:
        raise HubError(download.failure)
    return download.path


class _Download(threading.Thread):
    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.deadline = time.monotonic() + _STALL_SECONDS
        self.share = 0.0
        self.path: Path | None = None
        self.failure = ""

    def run(self) -> None:
        try:
            self.path = self._fetch()
        except Exception as error:  # The client's errors share no base class.
            self.failure = str(error).strip().partition("\n")[0][:120] or type(error).__name__

    def _fetch(self) -> Path:
        from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
        from huggingface_hub.utils.tqdm import tqdm

        download = self

        class Progress(tqdm):
            def __init__(self, *_: Any, initial: int = 0, **__: Any) -> None:
                super().__init__(disable=True, initial=initial)  # type: ignore[no-untyped-call]

            def update(self, n: float | None = 1) -> None:
                self.n += n or 0
                download.share = self.n / size
                download.deadline = time.monotonic() + _STALL_SECONDS

        logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
        self.deadline = time.monotonic() + _ANSWER_SECONDS
        url = hf_hub_url(REPOSITORY, MODEL_FILE)
        size = get_hf_file_metadata(url, timeout=_ANSWER_SECONDS).size or float("inf")
        self.deadline = time.monotonic() + _STALL_SECONDS
        return Path(hf_hub_download(REPOSITORY, MODEL_FILE, tqdm_class=Progress))
