"""Open an export's destination. Files are replaced atomically, so a failure spoils nothing."""

import errno
import os
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex
from typing import BinaryIO

from salticid.core.errors import SalticidError

# These may lead to a plain file, but one that the shell has opened for us.
_DESCRIPTORS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")


@contextmanager
def opened(output: Path | BinaryIO) -> Iterator[BinaryIO]:
    """Yield a file to write to. A failure to write raises SalticidError."""
    with _output_errors(output):
        if not isinstance(output, Path):
            yield output
            output.flush()
        elif str(output).startswith(_DESCRIPTORS) or (output.exists() and not output.is_file()):
            with output.open("ab") as file:
                yield file
        else:
            with _replacing(Path(os.path.realpath(output))) as file:
                yield file


@contextmanager
def opened_folder(folder: Path) -> Iterator[Path]:
    """Yield a temporary folder, whose files are moved into `folder` once all are written."""
    with _output_errors(folder):
        draft = folder / _draft_name()
        draft.mkdir(parents=True)
        try:
            yield draft
            for path in list(draft.iterdir()):
                path.replace(folder / path.name)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def is_empty_file(file: BinaryIO) -> bool:
    """False for a pipe, a terminal, memory, or a file that is being appended to."""
    try:
        status = os.fstat(file.fileno())
    except (OSError, AttributeError):
        return False
    return stat.S_ISREG(status.st_mode) and not status.st_size


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    draft = path.with_name(_draft_name())
    try:
        with draft.open("xb") as file:
            with suppress(OSError):  # there may be no earlier file, or no modes on this disk
                shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _draft_name() -> str:
    return f".salticid-{token_hex(4)}.part"


@contextmanager
def _output_errors(output: Path | BinaryIO) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        is_path = isinstance(output, Path)
        if sys.platform == "win32" and error.errno == errno.EINVAL and not is_path:
            raise BrokenPipeError(errno.EPIPE, "the reader has gone") from error
        cause = (error.strerror or str(error)).lower()
        remedy = "close it in other programs, or " if error.errno == errno.EACCES else ""
        raise SalticidError(
            f"cannot write {output if is_path else 'the export'}: {cause}; "
            f"{remedy}name another file"
        ) from error
