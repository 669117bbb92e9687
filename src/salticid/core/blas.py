"""Keeping NumPy's matrix products on one thread, without changing the caller's setting for good."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from threading import Lock

from threadpoolctl import LibController, ThreadpoolController

_lock = Lock()
_saved_threads: list[tuple[LibController, int]] = []
_users = 0


@contextmanager
def one_thread() -> Iterator[None]:
    """Limit BLAS to one thread. On our small matrices more threads only waste CPU."""
    global _users
    with _lock:
        if not _users:
            # Set directly, since `ThreadpoolController.limit` is too slow for every page.
            _saved_threads[:] = [(library, library.get_num_threads()) for library in _libraries()]
            for library, _ in _saved_threads:
                library.set_num_threads(1)
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                for library, threads in _saved_threads:
                    library.set_num_threads(threads)


@cache
def _libraries() -> list[LibController]:
    import_module("numpy")  # threadpoolctl finds only the libraries that are loaded
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)
