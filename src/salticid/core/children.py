"""Running one of our modules in a child process."""

import os
import sys


def module_command(module: str) -> list[str]:
    return [sys.executable, "-P", "-m", module]


def child_environment() -> dict[str, str]:
    """Ours, with our import path, so that the child loads the same code."""
    return os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
