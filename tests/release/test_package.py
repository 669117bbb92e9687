"""What is installed. `.ci/install` installs it for real, and runs the demo."""

import zipfile

from hatchling.build import build_wheel
from release.manual import ROOT

import salticid


def test_the_wheel_holds_every_file_of_the_package(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    name = build_wheel(str(tmp_path))
    assert name == f"salticid-{salticid.__version__}-py3-none-any.whl"
    with zipfile.ZipFile(tmp_path / name) as wheel:
        packed = {each for each in wheel.namelist() if ".dist-info/" not in each}
    files = [each for each in (ROOT / "src").rglob("*") if each.is_file()]
    files = [each for each in files if each.suffix != ".pyc" and not each.name.startswith(".")]
    assert packed == {each.relative_to(ROOT / "src").as_posix() for each in files}
    assert {each.rpartition(".")[2] for each in packed} >= {"npz", "html", "css", "js", "typed"}


def test_the_version_is_told(cli):
    assert cli("--version").stdout == f"salticid {salticid.__version__}\n"
