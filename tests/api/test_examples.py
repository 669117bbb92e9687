"""Each program in examples/ runs, and prints what it should."""

import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"

# The number of lines, and some of them.
EXPECTED = {
    "list_to_detail.py": (30, ["£5.99 A History of Puffins", "£34.99 More About Sailing"]),
    "own_scorer.py": (5, ["Notes on Puffins", "More About Puffins"]),
    "stream_to_dataframe.py": (8, ["39 pages"]),
    "chunks_to_langchain.py": (2, ["Embedded 33, deleted 0", "Embedded 1, deleted 1"]),
    "async_stream.py": (2, ["Found Notes on Puffins", "The crawl was interrupted"]),
}


@pytest.mark.parametrize("name", EXPECTED)
def test_it_prints_its_results(name, tmp_path):
    command = [sys.executable, "-X", "utf8", EXAMPLES / name]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    count, some = EXPECTED[name]
    lines = done.stdout.splitlines()
    assert (done.returncode, done.stderr) == (0, "")
    assert len(lines) == count and set(some) <= set(lines)


def test_none_is_left_out():
    assert {path.name for path in EXAMPLES.glob("*.py")} == {*EXPECTED, "bookshop.py"}
