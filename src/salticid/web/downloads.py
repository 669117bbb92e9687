"""Files to save. They hold crawled text, so none has a type that a browser would show."""

from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi.responses import StreamingResponse

_CHUNK = 256 * 1024


class Download(StreamingResponse):
    media_type = "application/octet-stream"


def download(name: str, write: Callable[[Path], object]) -> Download:
    """It is written whole first, so that a failure is an error and not a file cut short."""
    folder = TemporaryDirectory()  # removed once nothing refers to it, if the reader hangs up
    path = Path(folder.name) / name
    try:
        write(path)
    except BaseException:
        folder.cleanup()
        raise

    def chunks() -> Iterator[bytes]:
        with folder, path.open("rb") as file:
            while chunk := file.read(_CHUNK):
                yield chunk

    headers = {
        "Content-Disposition": f'attachment; filename="{name}"',
        "Content-Length": str(path.stat().st_size),
    }
    return Download(chunks(), headers=headers)
