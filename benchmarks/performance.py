"""The figures of docs/methods/performance.md, and its plot: python performance.py SHARED [PART...]

The peers and the first release are installed under `peers/`. It takes about an hour, on a
machine that does nothing else. Each part prints a line of JSON.
"""

import compileall
import json
import subprocess
import sys
import venv
from pathlib import Path

import analyze_speed
import commands
import crawl_speed
from large_crawl import crawl_long
from many_hosts import crawl_many
from ray_nodes import crawl_on_ray

import salticid

FIRST_RELEASE = "123c013"
PEERS = Path(__file__).parent / "peers"
PLOT = Path(__file__).parents[1] / "docs" / "methods" / "performance.png"


def python_with(folder: str, *requirements: object) -> str:
    python = PEERS / folder / "bin/python"
    if not python.exists():
        venv.create(PEERS / folder, with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", *map(str, requirements)], check=True)
    return str(python)


def peers_python() -> str:
    return python_with(".venv", "-r", PEERS / "requirements.txt")


def first_release_python() -> str:
    return python_with("first/.venv", f"git+{PEERS.parents[1].resolve().as_uri()}@{FIRST_RELEASE}")


def race(shared: Path) -> dict[str, dict]:
    python = peers_python()
    figures = crawl_speed.compare(shared, python)
    subprocess.run([python, PEERS / "plot.py", json.dumps(figures), PLOT], check=True)
    return figures | {"ratios": crawl_speed.ratios(figures)}


PARTS = {
    "peers": race,
    "commands": lambda shared: commands.compare(shared, first_release_python()),
    "analyze": lambda shared: analyze_speed.compare(shared, peers_python()),
    "hosts": lambda _: crawl_many(),
    "large": lambda _: crawl_long(),
    "ray": crawl_on_ray,
}


def main() -> None:
    shared, *names = sys.argv[1:] or [""]
    if not Path(shared, "webs/wiki").is_dir() or not set(names) <= PARTS.keys():
        sys.exit(f"give the folder that holds webs/wiki, and any of: {', '.join(PARTS)}")
    compileall.compile_dir(Path(salticid.__file__).parent, quiet=1)  # as pip does for the peers
    for name in names or PARTS:
        print(json.dumps({name: PARTS[name](Path(shared))}), flush=True)


if __name__ == "__main__":
    main()
