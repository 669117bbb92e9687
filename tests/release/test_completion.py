"""The lines that docs/reference.md gives for each shell, in that shell."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

# Each loads the script, and prints what is offered for `salticid ex`. zsh completes only on a
# terminal, so its function that shows the offers is replaced.
SCRIPTS = {
    "bash": """eval "$(_SALTICID_COMPLETE=bash_source salticid)"
        COMP_WORDS=(salticid ex) COMP_CWORD=1
        $(complete -p salticid | awk '{print $(NF - 1)}') salticid; echo "${COMPREPLY[@]}" """,
    "zsh": """autoload -U compinit; compinit -u -D
        eval "$(_SALTICID_COMPLETE=zsh_source salticid)"
        _describe() { print -l ${(P)${@[3]}} }
        words=(salticid ex) CURRENT=2; $_comps[salticid]; true""",
    "fish": "_SALTICID_COMPLETE=fish_source salticid | source; complete -C 'salticid ex'",
}


def run(command, folder, **variables):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "HOME": str(folder)} | variables
    return subprocess.check_output(command, env=environment, cwd=folder, text=True, timeout=120)


@pytest.mark.parametrize("shell", SCRIPTS)
def test_a_shell_completes_a_command(shell, tmp_path):
    if not shutil.which(shell):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{shell} is not installed")
    assert run([shell, "-c", SCRIPTS[shell]], tmp_path).startswith("export")


@pytest.mark.parametrize(
    ("typed", "offers"),
    [
        ("export p", ["plain,pages", "plain,posts"]),
        ("search owl --prof", ["plain,--profession"]),
        ("crawl --seeds se", ["file,se"]),
        ("add pa", ["file,pa"]),
    ],
)
def test_choices_flags_and_files_are_offered(typed, offers, tmp_path):
    asked = {"COMP_WORDS": f"salticid {typed}", "COMP_CWORD": str(len(typed.split()))}
    command = [sys.executable, "-m", "salticid"]
    assert run(command, tmp_path, _SALTICID_COMPLETE="bash_complete", **asked).split() == offers
