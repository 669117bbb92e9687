"""Download the sentence models from the Hugging Face hub, by revision and hash."""

import hashlib
import logging
import os
import threading
import time
from pathlib import Path
from typing import Any, NamedTuple

from salticid.core.errors import notify

_ANSWER_SECONDS = 8.0
_STALL_SECONDS = 45.0


class ModelFile(NamedTuple):
    """A published model, exactly as the word tables were distilled from it."""

    purpose: str
    repository: str
    revision: str
    file: str
    size: int
    sha256: str

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]


ENGLISH = ModelFile(
    "English",
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    "onnx/model_quantized.onnx",
    22_972_370,
    "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
)
MULTILINGUAL = ModelFile(
    "languages other than English",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "model.safetensors",
    470_641_600,
    "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
)


class HubError(Exception):
    """The model could not be downloaded."""


def fetch_model(model: ModelFile) -> Path:
    return cached_model(model) or download_model(model)


def cached_model(model: ModelFile = ENGLISH) -> Path | None:
    """The model from an earlier download, found without the network."""
    # The client's own look-up takes a fifth of a second to import.
    from huggingface_hub.constants import HF_HUB_CACHE

    repository = "--".join(("models", *model.repository.split("/")))
    path = Path(HF_HUB_CACHE, repository, "snapshots", model.revision, model.file)
    return path if path.is_file() else None


def is_intact(model: ModelFile, path: Path) -> bool:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == model.sha256


def download_model(model: ModelFile) -> Path:
    """Download the model into the hub's cache. Raises `HubError` if it stalls or comes altered."""
    # The client retries for long, and a name look-up has no time limit: so download in a thread
    # that can be abandoned.
    download = _Download(model)
    download.start()
    notify(
        f"Downloading the model for {model.purpose}, {model.name} ({model.size / 1e6:.0f} MB), "
        "once. SALTICID_MODEL=builtin does without it."
    )
    reported = 0
    while download.is_alive():
        if time.monotonic() > download.deadline:
            raise HubError("the hub does not answer")
        if reported < (quarters := int(4 * download.share)) < 4:
            notify(f"Downloading the model: {download.share:.0%}")
            reported = quarters
        download.join(0.1)
    if download.path is None:
        raise HubError(download.failure)
    if not is_intact(model, download.path):
        download.path.resolve().unlink()
        download.path.unlink(missing_ok=True)
        raise HubError("what came does not have the model's SHA-256 hash")
    return download.path


class _Download(threading.Thread):
    def __init__(self, model: ModelFile) -> None:
        super().__init__(daemon=True)
        self._model = model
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
        from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url
        from huggingface_hub.utils.tqdm import tqdm

        download, model = self, self._model

        class Progress(tqdm):
            def __init__(self, *_: Any, initial: int = 0, **__: Any) -> None:
                super().__init__(disable=True, initial=initial)  # type: ignore[no-untyped-call]

            def update(self, n: float | None = 1) -> None:
                self.n += n or 0
                download.share = self.n / model.size
                download.deadline = time.monotonic() + _STALL_SECONDS

        logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
        # The client has read the variable by now, but its native part has not.
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        constants.HF_HUB_DISABLE_TELEMETRY = True
        self.deadline = time.monotonic() + _ANSWER_SECONDS
        url = hf_hub_url(model.repository, model.file, revision=model.revision)
        get_hf_file_metadata(url, token=False, timeout=_ANSWER_SECONDS)
        self.deadline = time.monotonic() + _STALL_SECONDS
        path = hf_hub_download(
            model.repository, model.file, revision=model.revision, token=False, tqdm_class=Progress
        )
        return Path(path)
