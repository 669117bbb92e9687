"""Fuzz our parsers with atheris: python fuzz/run.py [SECONDS] [TARGET...]

It needs `pip install atheris`. Each target of targets.py runs for so many seconds (30) in a process
of its own. An input that crashes one, or takes ten seconds, is left in fuzz/finds/; make it a test.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

FINDS = Path(__file__).parent / "finds"


def fuzz(name: str, seconds: str, corpus: str) -> None:
    """Never returns: libFuzzer ends the process."""
    import atheris

    with atheris.instrument_imports(include=["salticid"]):
        import targets
        from samples import SAMPLES

        target = getattr(targets, name)
        for number, sample in enumerate(SAMPLES[name]):
            data = sample.encode() if isinstance(sample, str) else sample
            Path(corpus, str(number)).write_bytes(data)
            target(data)  # so that what it imports late is instrumented too
    options = [f"-max_total_time={seconds}", "-timeout=10", f"-artifact_prefix={FINDS}/{name}-"]
    atheris.Setup([sys.argv[0], *options, corpus], target)
    atheris.Fuzz()


def main() -> None:
    from samples import SAMPLES

    seconds, *names = sys.argv[1:] or ["30"]
    FINDS.mkdir(exist_ok=True)
    has_finds = False
    for name in names or SAMPLES:
        with tempfile.TemporaryDirectory() as corpus:
            command = [sys.executable, __file__, "--one", name, seconds, corpus]
            done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        has_finds |= done.returncode != 0
        ending = done.stderr.splitlines()[-10 if done.returncode else -1 :]
        print(f"{name}:", *ending, done.stdout, sep="\n  ", flush=True)
    sys.exit(has_finds)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--one"]:
        fuzz(*sys.argv[2:])
    main()
