"""Download the sentence model from the Hugging Face hub, or find it in the hub's cache."""

import logging
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
MODEL_FILE = "onnx/model_quantized.onnx"
_ANSWER_SECONDS = 8.0
_STALL_SECONDS = 45.0


class HubError(Exception):
    """The model could not be downloaded."""


def cached_model() -> Path | None:
    """The model from an earlier download, found without the network."""
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(REPOSITORY, MODEL_FILE)
    return Path(found) if isinstance(found, str) else None


def download_model(notify: Callable[[str], None]) -> Path:
    """Download the model into the hub's cache. Raises `HubError` if the download stalls."""
    # The client retries for long, and a name look-up has no time limit: so download in a thread
    # that can be abandoned.
    download = _Download()
    threading.Thread(target=download.run, daemon=True).start()
    notify(f"Downloading the topic model {REPOSITORY} (23 MB), once.")
    reported = 0
    while not download.finished.wait(0.1):
        if time.monotonic() > download.deadline:
            raise HubError("the hub does not answer")
        if reported < (quarters := int(4 * download.share)) < 4:
            notify(f"Downloading the topic model: {download.share:.0%}")
            reported = quarters
    if download.path is None:
        raise HubError(download.failure)
    return download.path


class _Download:
    def __init__(self) -> None:
        self.finished = threading.Event()
        self.deadline = time.monotonic() + _STALL_SECONDS
        self.share = 0.0
        self.path: Path | None = None
        self.failure = ""

    def run(self) -> None:
        try:
            self.path = self._fetch()
        except Exception as error:  # The client's errors share no base class.
            self.failure = str(error).strip().partition("\n")[0][:120] or type(error).__name__
        finally:
            self.finished.set()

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
