"""A sentence transformer run by ONNX Runtime."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from salticid.ml.vectors import Floats, unit

PIECES = 30_522
"""The size of the model's vocabulary. The word table's starts with the same pieces."""
_DIMENSIONS = 384
_BATCH = 64
_START, _END = 101, 102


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
