import numpy as np
import pytest

from salticid.ml.network import load_networks


def test_a_file_holds_several_networks_of_rectified_units(tmp_path):
    parts = {"hidden": [[1, -1]], "hidden_bias": [0, 0], "output": [[1], [2]]}
    arrays = {f"{name}.{part}": parts[part] for name in ("a", "b") for part in parts}
    np.savez(tmp_path / "w.npz", **arrays, **{"a.output_bias": [0], "b.output_bias": [10]})
    networks = load_networks(tmp_path / "w.npz")
    assert networks["a"].logits([[3], [-3]]).tolist() == [[3], [6]]
    assert networks["b"].logits([[3]]).tolist() == [[13]]


def test_named_features_are_ordered_and_clipped_to_the_range_of_training(tmp_path):
    parts = {
        "names": ["x", "y"],
        "hidden": [[1], [0]],
        "hidden_bias": [0],
        "output": [2],
        "direct": [0, 1],
        "bias": [-1],
        "low": [-1, -1],
        "high": [1, 1],
    }
    np.savez(tmp_path / "w.npz", **{f"a.{part}": value for part, value in parts.items()})
    network = load_networks(tmp_path / "w.npz", np.tanh)["a"]
    found = network.predict({"y": 50, "x": np.array([0, -9])}, rows=2)
    assert found == pytest.approx([0.5, 1 / (1 + np.exp(2 * np.tanh(1)))])
