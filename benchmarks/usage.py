"""The time and memory that a command takes, with all the processes that it starts."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from threading import Event, Thread

import psutil

SALTICID = [sys.executable, "-m", "salticid"]
_SAMPLE_SECONDS = 0.25


def measure(command: list[object], most_megabytes: float = float("inf")) -> dict[str, float]:
    """Memory is the peak of the tree's summed resident sets, so shared libraries count in each."""
    words = list(map(str, command))
    started = time.monotonic()
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    samples, ended = [0], Event()

    def sample() -> None:
        while not ended.wait(_SAMPLE_SECONDS if len(samples) > 20 else 0.02):
            samples.append(_resident_bytes(process.pid))
            if samples[-1] > most_megabytes * 1e6:
                print(f"killed at {samples[-1] / 1e6:.0f} MB", file=sys.stderr)
                process.kill()
                return

    Thread(target=sample, daemon=True).start()
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    seconds, own = time.monotonic() - started, psutil.Process(process.pid).cpu_times()
    _, status, usage = os.wait4(process.pid, 0)
    ended.set()
    if status:
        sys.exit(f"failed: {' '.join(words)}")
    return {
        "seconds": round(seconds, 2),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 2),
        "own_cpu_seconds": round(own.user + own.system, 2),
        "megabytes": round(max(samples) / 1e6),
    }


def in_turn(first: dict[str, float], second: dict[str, float]) -> dict[str, float]:
    """The usage of two commands, one after the other."""
    sums = {name: first[name] + second[name] for name in first}
    return sums | {"megabytes": max(first["megabytes"], second["megabytes"])}


def rates(pages: int, usage: dict[str, float]) -> dict[str, float]:
    return {
        "pages": pages,
        "per_cpu_second": round(pages / usage["cpu_seconds"], 1),
        "per_second": round(pages / usage["seconds"], 1),
        "first_process_ms": round(1000 * usage["own_cpu_seconds"] / pages, 2),
        "megabytes": usage["megabytes"],
    }


def _resident_bytes(pid: int) -> int:
    total = 0
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_info().rss
    return total
