"""Reading the labelled data, and comparing figures with their floors.

See docs/methods/floors.md. `pytest -s tests/quality` prints each figure beside its floor.
"""

import json
import lzma
import re
from collections import Counter
from itertools import islice


def sample(path, *, step=1, stop=None):
    """Every `step`th record among the first `stop` of a .jsonl.xz file."""
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in islice(lines, 0, stop, step)]


def words(text):
    return Counter(re.findall(r"\w+", (text or "").lower()))


def f1(found, wanted):
    """The F1 of two collections, in which an item counts as often as it occurs."""
    found, wanted = Counter(found), Counter(wanted)
    return 2 * (found & wanted).total() / max(1, found.total() + wanted.total())


def assert_floors(**figures):
    """Each keyword gives a measured figure and its floor."""
    for name, (figure, floor) in figures.items():
        print(f"\n{name}: {figure:.3f} (floor {floor})", end="")
    fallen = [
        f"{name} is {figure:.3f}, under its floor of {floor}"
        for name, (figure, floor) in figures.items()
        if figure < floor
    ]
    assert not fallen, "; ".join(fallen)
