"""Programs keep working, and the reference tells what the code does. See docs/compatibility.md."""

import re
from difflib import unified_diff
from pathlib import Path

import pytest
from release import reference, surface

import salticid
from salticid.cli import app, progress


def assert_same(path, now, advice):
    lines = unified_diff(path.read_text("utf-8").splitlines(), now.splitlines(), n=1, lineterm="")
    if changes := "\n".join(lines):
        pytest.fail(f"{path.name} differs from the code. {advice}\n{changes}", pytrace=False)


def test_the_public_surface_is_the_pinned_one(sample):
    advice = "Put back what is gone or changed. If all is new, and meant, run `make pin`."
    assert_same(surface.PINNED, surface.describe(sample), advice)


def test_the_reference_gives_every_command_flag_and_call():
    assert_same(reference.PAGE, reference.rewritten(), "Run `make pin`.")


def test_the_reference_gives_every_public_name_variable_and_exit_status():
    page = reference.PAGE.read_text("utf-8")
    assert [name for name in salticid.__all__ if not re.search(rf"`{name}\b", page)] == []

    files = Path(salticid.__file__).parent.rglob("*.py")
    source = "".join(file.read_text("utf-8") for file in files)
    variable = re.compile(r"\bSALTICID_[A-Z_]+")
    assert set(variable.findall(page)) == set(variable.findall(source))

    statuses = [0, app.FAILED, app.WRONG_USAGE, progress.BLOCKED, app.INTERRUPTED]
    assert list(map(int, re.findall(r"^\| (\d+) \|", page, re.MULTILINE))) == statuses
    assert statuses == [0, 1, 2, 3, 130]
