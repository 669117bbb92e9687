from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_notice_names_every_file_of_weights():
    package = ROOT / "src/salticid"
    weights = [path for suffix in ("npz", "onnx") for path in package.rglob(f"*.{suffix}")]
    notice = (ROOT / "NOTICE").read_text()
    assert len(weights) > 5
    assert [path for path in weights if path.relative_to(package).as_posix() not in notice] == []
