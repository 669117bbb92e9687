"""The two sentence models, run by ONNX Runtime on one thread."""

import json
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from salticid.ml.vectors import Floats, unit

WIDTH = 384
GRAPH_FILE = Path(__file__).with_name("multilingual.onnx")
_BATCH_TOKENS = 1024
# Processors without VNNI add two products in 16 bits, which the full 8 bits could overflow.
_LEVELS = 63


class SentenceModel(ABC):
    """A text costs some hundred times what it does in a word table."""

    name: str
    start: int
    end: int

    def embed(self, texts: Sequence[Sequence[int]]) -> Floats:
        """Unit vectors for tokenised texts."""
        # Texts of one length need no padding, which would cost as much as words do.
        by_length = defaultdict(list)
        for row, tokens in enumerate(texts):
            by_length[len(tokens)].append(row)
        vectors = np.zeros((len(texts), WIDTH), np.float32)
        for length, rows in by_length.items():
            size = max(1, _BATCH_TOKENS // (length + 2))
            for first in range(0, len(rows), size):
                batch = rows[first : first + size]
                ids = np.array([[self.start, *texts[row], self.end] for row in batch], np.int64)
                vectors[batch] = self._run(ids).mean(axis=1)
        return unit(vectors)

    @abstractmethod
    def _run(self, ids: NDArray[np.int64]) -> Any:
        """The last layer's vector for each token of each text."""


class EnglishModel(SentenceModel):
    """all-MiniLM-L6-v2, from a whole ONNX file."""

    name = "all-MiniLM-L6-v2/1"
    start, end = 101, 102

    def __init__(self, path: Path) -> None:
        self._session = _session(path, {})

    def _run(self, ids: NDArray[np.int64]) -> Any:
        masks = {"attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return self._session.run(None, {"input_ids": ids, **masks})[0]


class MultilingualModel(SentenceModel):
    """paraphrase-multilingual-MiniLM-L12-v2: its safetensors, in the graph of `GRAPH_FILE`.

    Four fifths of the file are the tokens' embeddings, which stay on disk. The layers are quantised
    on loading, which is quick enough that no converted copy need be kept.
    """

    name = "paraphrase-multilingual-MiniLM-L12-v2/1"
    start, end = 0, 2

    def __init__(self, path: Path) -> None:
        tensors = _read_safetensors(path)
        self._words = tensors["embeddings.word_embeddings.weight"]
        first_type = tensors["embeddings.token_type_embeddings.weight"][0]
        self._places = tensors["embeddings.position_embeddings.weight"] + first_type
        weights: dict[str, NDArray[Any]] = {}
        for name, tensor in tensors.items():
            if name.startswith("encoder.") and tensor.ndim == 2:
                scales = np.abs(tensor).max(axis=1) / _LEVELS
                weights[name] = np.rint(tensor / scales[:, None]).astype(np.int8).T
                weights[name.replace(".weight", ".scale")] = scales
            elif name.startswith(("encoder.", "embeddings.LayerNorm.")):
                weights[name] = tensor
        self._session = _session(GRAPH_FILE, weights)

    def _run(self, ids: NDArray[np.int64]) -> Any:
        embedded = self._words[ids] + self._places[: ids.shape[1]]
        return self._session.run(None, {"embedded": embedded})[0]


def _read_safetensors(path: Path) -> dict[str, Floats]:
    """The file's 32-bit tensors, mapped into memory."""
    octets = np.asarray(np.memmap(path, np.uint8, "r"))
    start = 8 + int.from_bytes(octets[:8].tobytes(), "little")
    header, data = json.loads(octets[8:start].tobytes()), octets[start:]
    return {
        name: data[slice(*entry["data_offsets"])].view(np.float32).reshape(entry["shape"])
        for name, entry in header.items()
        if entry.get("dtype") == "F32"
    }


def _session(graph: Path, weights: Mapping[str, NDArray[Any]]) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.log_severity_level = 4
    arrays = map(np.ascontiguousarray, weights.values())
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in arrays]
    if values:
        options.add_external_initializers(list(weights), values)
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
