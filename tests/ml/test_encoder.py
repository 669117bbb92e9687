import os
import socket
import subprocess
import sys

import numpy as np
import pytest

from salticid.core.errors import UsageError
from salticid.ml.encoder import Encoder, load_encoder
from salticid.ml.hub import cached_model
from salticid.ml.words import word_table

SHOW = """
import logging, sys
from salticid.ml import encoder, hub
logging.getLogger("salticid").addHandler(logging.StreamHandler(sys.stdout))
hub._ANSWER_SECONDS = {}
print(encoder.load_encoder().name)
"""


@pytest.fixture(scope="module")
def builtin():
    return Encoder(word_table())


@pytest.fixture(scope="module")
def model_file():
    return cached_model() or pytest.skip("the sentence model has not been downloaded")


def load_from(port, cache, patience=30):
    """What a new process says, with a hub at this port and its cache in this folder."""
    foreign = ("hf_", "salticid_", "http_", "https_", "all_proxy")
    env = {key: value for key, value in os.environ.items() if not key.lower().startswith(foreign)}
    env |= {"HF_ENDPOINT": f"http://127.0.0.1:{port}", "HF_HOME": str(cache)}
    command = [sys.executable, "-c", SHOW.format(patience)]
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=60, check=True)
    assert done.stderr == ""
    return done.stdout.splitlines()


@pytest.mark.parametrize(
    ("topic", "near", "far"),
    [
        ("birds", "Albatross", "Albania"),
        ("chemistry", "Sodium sulfate", "Sodom"),
        ("railways", "steam locomotive", "steamed pudding"),
        ("птицы", "Перелётная птица вьёт гнездо", "Паровоз стоит на станции"),
        ("鸟类", "信天翁是一种大型鸟类", "蒸汽机车停在车站"),
    ],
)
def test_the_table_alone_tells_near_from_far(builtin, topic, near, far):
    vectors = builtin.encode([topic, near, far])
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.15


def test_vectors_have_unit_length_unless_there_are_no_words(builtin):
    lengths = np.linalg.norm(
        builtin.encode(["owl", "", "half \ud83d a pair", "a " * 10**6]), axis=1
    )
    assert lengths == pytest.approx([1, 0, 1, 1], abs=1e-5)
    assert len(builtin.encode([])) == 0


def test_the_table_is_read_once_in_a_process(monkeypatch, builtin):
    monkeypatch.setattr(np, "load", pytest.fail)
    assert word_table().encode(["owl"]) == pytest.approx(builtin.encode(["owl"]))


def test_builtin_never_downloads(monkeypatch, caplog):
    monkeypatch.setenv("SALTICID_MODEL", "builtin")
    encoder = load_encoder()
    assert not encoder.has_model
    assert load_encoder() is encoder
    assert not caplog.messages


def test_a_wrong_folder_is_a_usage_error(monkeypatch, tmp_path):
    monkeypatch.setenv("SALTICID_MODEL", str(tmp_path))
    with pytest.raises(UsageError, match="no model in"):
        load_encoder()
    (tmp_path / "model.onnx").write_text("not a model")
    with pytest.raises(UsageError, match="damaged"):
        load_encoder()


def test_a_folder_stands_in_for_the_hub(monkeypatch, tmp_path, model_file, builtin):
    (tmp_path / "model.onnx").symlink_to(model_file)
    monkeypatch.setenv("SALTICID_MODEL", str(tmp_path))
    encoder = load_encoder()
    texts = ["Gulls nest on the cliffs.", "Чайки", ""]
    agreement = (encoder.encode(texts) * builtin.encode(texts)).sum(axis=1)
    assert 0.6 < agreement[0] < 0.99
    assert agreement[1:] == pytest.approx([1, 0], abs=1e-5)


@pytest.mark.parametrize("listens", [False, True], ids=["refusing", "silent"])
def test_without_a_hub_it_falls_back_and_says_so(tmp_path, listens):
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if listens:
            server.listen()
        *_, message, name = load_from(server.getsockname()[1], tmp_path, patience=1)
    assert "built-in word table" in message
    assert "SALTICID_MODEL" in message
    assert name.startswith("builtin")
