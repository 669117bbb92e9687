"""Write `surface.txt` and docs/reference.md anew from the code: `make pin`."""

import os
import tempfile
from pathlib import Path

from release import reference, surface
from release.sample import make_sample

if __name__ == "__main__":
    os.environ["SALTICID_MODEL"] = "builtin"
    with tempfile.TemporaryDirectory() as scratch:
        sample = make_sample(Path(scratch)).path
        surface.PINNED.write_text(surface.describe(sample), "utf-8", newline="\n")
    reference.PAGE.write_text(reference.rewritten(), "utf-8", newline="\n")
