"""Freeze a collection of the present format, with what it holds: `make freeze`.

Run it once for each new format. The archive of a format that was released is never made again.
"""

import gzip
import json
import os
import tarfile
import tempfile
from pathlib import Path

from release.sample import FORUM, MARKS, make_sample

from salticid.crawlers.registry import EXPORTS
from salticid.store.schema import FORMAT

ARCHIVES = Path(__file__).with_name("formats")
_NOT_STORED = ("collection", "bytes", "index_pending", "embedding_pending")


def contents(collection):
    """What is stored, as the public calls give it. A better version may change no part of it."""
    exports = {name: list(collection.records(name)) for name in EXPORTS}
    # The choice of an answer is worked out anew each time.
    exports["qa"] = [{"question_url": row["question_url"]} for row in exports["qa"]]
    status = collection.status()
    return {
        "exports": exports,
        "status": {name: status[name] for name in status if name not in _NOT_STORED},
        "why": [collection.why(url) for url in (*MARKS, FORUM, exports["posts"][-1]["url"])],
        "changes": collection.changes(all_runs=True),
        "history": collection.history(),
        "profession": collection.profession(),
    }


def _refuse_local_paths(folder):
    paths = [os.fsencode(each) for each in (folder, ARCHIVES.parents[2], Path.home())]
    for file in filter(Path.is_file, folder.rglob("*")):
        content = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
        if any(path in content for path in paths):
            raise SystemExit(f"{file.name} holds a path of this machine")


def _without_owner(member):
    member.uid = member.gid = member.mtime = 0
    member.uname = member.gname = ""
    return member


def main():
    os.environ["SALTICID_MODEL"] = "builtin"
    target = ARCHIVES / f"format-{FORMAT}.tar.xz"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        held = contents(make_sample(folder / "collection"))
        (folder / "contents.json").write_text(json.dumps(held), "utf-8")
        _refuse_local_paths(folder)
        ARCHIVES.mkdir(exist_ok=True)
        with tarfile.open(target, "w:xz") as archive:
            for name in ("collection", "contents.json"):
                archive.add(folder / name, name, filter=_without_owner)
    print(f"Wrote {target.name}: {target.stat().st_size:,} bytes.")


if __name__ == "__main__":
    main()
