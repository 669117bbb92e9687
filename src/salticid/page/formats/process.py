"""Reading PDFs and office files in a process of their own.

Their libraries unpack whatever they are given, so a small file could take all the memory, hang, or
crash the crawl, and would do so again on every resume.
"""

import atexit
import faulthandler
import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from threading import Lock

from salticid.core.children import child_environment, module_command
from salticid.core.errors import UnreadableError
from salticid.core.limits import MEGABYTE, PDF_MEMORY_BYTES, PDF_SECONDS
from salticid.page.plain import Converted, PlainSource

_lock = Lock()
# By the id of the process that started it, since a fork must not share its parent's.
_readers: dict[int, "subprocess.Popen[bytes]"] = {}


def read_in_subprocess(kind: str, body: bytes, url: str) -> PlainSource | Converted:
    """`kind` is `pdf` or `office`."""
    with _lock:
        reader = _reader()
        assert reader.stdin and reader.stdout
        answer: PlainSource | Converted | str | None = None
        try:
            with suppress(OSError, EOFError, pickle.UnpicklingError):
                pickle.dump((kind, body, url, PDF_SECONDS), reader.stdin)
                reader.stdin.flush()
                answer = pickle.load(reader.stdout)
        finally:
            if answer is None:
                _stop()
    if isinstance(answer, PlainSource | Converted):
        return answer
    limits = f"{PDF_MEMORY_BYTES // MEGABYTE} MB or {PDF_SECONDS:g} s"
    name = "PDF" if kind == "pdf" else "document"
    raise UnreadableError(
        answer or f"the {name} crashes its reader, or takes over {limits} to read"
    )


def _reader() -> "subprocess.Popen[bytes]":
    if (earlier := _readers.get(os.getpid())) and earlier.poll() is None:
        return earlier
    _stop()
    reader = _readers[os.getpid()] = subprocess.Popen(
        module_command(__name__),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=child_environment(),
    )
    return reader


@atexit.register
def _stop() -> None:
    if reader := _readers.pop(os.getpid(), None):
        with suppress(OSError), reader:
            reader.kill()


def _serve() -> None:
    """The subprocess's loop. It fails when its input closes, so it never outlives its parent."""
    from salticid.page.formats.office import read_office
    from salticid.page.formats.pdf import read_pdf

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":  # other systems do not keep this limit
        import resource

        with suppress(ValueError):  # it is lower already
            resource.setrlimit(resource.RLIMIT_DATA, (PDF_MEMORY_BYTES, PDF_MEMORY_BYTES))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    while True:
        kind, body, url, seconds = pickle.load(sys.stdin.buffer)
        faulthandler.dump_traceback_later(seconds, exit=True)
        answer: PlainSource | Converted | str
        try:
            answer = read_pdf(body, url) if kind == "pdf" else read_office(body)
        except UnreadableError as error:
            answer = str(error)
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(answer, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
