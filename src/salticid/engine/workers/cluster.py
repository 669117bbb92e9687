"""Checking the address of a Ray cluster, and setting up a local one, before Ray is loaded."""

import secrets
import socket
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

from salticid.core.errors import SalticidError, UsageError

if TYPE_CHECKING:
    from salticid.engine.workers.worker import WorkerSetup

LOCAL = "local"
_RUNNING_HERE = "auto"
_CONNECT_SECONDS = 5.0


class ClusterSpec(NamedTuple):
    """What the engine asks of the driver."""

    address: str
    workers: int | None
    setup: "WorkerSetup"


def check_cluster(address: str) -> None:
    """Fail at once if no cluster answers. Ray itself would go on trying for minutes."""
    if find_spec("ray") is None:
        raise UsageError("--ray needs Ray; install salticid with the extra: pip install '.[ray]'")
    if address in (LOCAL, _RUNNING_HERE):
        return
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not (host and port):
        raise UsageError(f"--ray cannot be {address!r}; give local, auto, or the head's HOST:PORT")
    try:
        socket.create_connection((host, port), _CONNECT_SECONDS).close()
    except OSError as error:
        cause = error.strerror or "no answer"
        raise SalticidError(f"no Ray cluster answers at {address} ({cause}); check --ray") from None


def private_cluster_variables(home: Path) -> dict[str, str]:
    """The environment in which Ray listens on loopback alone, and contacts no other host."""
    # Without this file in its home, Ray asks the clouds' metadata services where it runs, even
    # with its usage reports off.
    (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n", encoding="utf-8")
    return {
        "HOME": str(home),
        "USERPROFILE": str(home),
        "RAY_AUTH_MODE": "token",  # or any user of this machine could run code as ours
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_worker_niceness": "0",  # at Ray's 15, a busy machine makes requests time out
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # means loopback, on Linux too
    }
