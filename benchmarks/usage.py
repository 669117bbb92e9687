"""The time and memory that a command takes."""

import os
import subprocess
import sys
import time

SALTICID = [sys.executable, "-m", "salticid"]


def measure(command: list[object]) -> dict[str, float]:
    words = list(map(str, command))
    started = time.monotonic()
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(words)}")
    return {
        "seconds": round(time.monotonic() - started, 2),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 2),
        "megabytes": round(usage.ru_maxrss / 1000),
    }
