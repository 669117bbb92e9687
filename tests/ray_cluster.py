"""A real Ray cluster of two nodes, on loopback, that reports to nobody."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from salticid.engine.workers.cluster import private_cluster_variables

_HEAD = (
    "-m ray.scripts.scripts start --block --head --include-dashboard=false --num-cpus=1"
    " --object-store-memory=100000000 --min-worker-port=0 --max-worker-port=0"
)
# `ray start` adds no node to a cluster that is bound to loopback.
_NODE = """
import signal, sys
from ray._private.node import Node
from ray._private.parameter import RayParams

sizes = {"num_cpus": 1, "object_store_memory": 100_000_000}
node = Node(RayParams(gcs_address=sys.argv[1], node_ip_address="127.0.0.1", **sizes))
print("Ray runtime started")
signal.pause()
"""


class Cluster:
    def __enter__(self):
        self._home = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        home = Path(self._home.name)
        self.variables = private_cluster_variables(home) | {"RAY_TMPDIR": str(home)}
        self.nodes = []
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self.address = f"127.0.0.1:{port}"
        try:
            self._start([*_HEAD.split(), f"--port={port}"])
            self.add_node()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        while self.nodes:
            self.kill_node()
        self._home.cleanup()

    def add_node(self):
        self._start(["-c", _NODE, self.address])

    def kill_node(self):
        """The newest, with all its processes at once, as when a machine fails."""
        node = self.nodes.pop()
        for process in [node, *node.children(recursive=True)] if node.poll() is None else []:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        node.wait()

    def workers(self, node):
        return [each for each in node.children(recursive=True) if _is_actor(each)]

    def _start(self, options):
        log = Path(self._home.name, f"{time.time_ns()}.log")
        with log.open("w") as output:
            environment = os.environ | self.variables | {"PYTHONUNBUFFERED": "1"}
            node = psutil.Popen(
                [sys.executable, *options],
                env=environment,
                stdout=output,
                stderr=subprocess.STDOUT,
            )
        self.nodes.append(node)
        deadline = time.monotonic() + 180
        while "Ray runtime started" not in log.read_text():
            assert node.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)


def _is_actor(process):
    with suppress(psutil.Error):
        return "".join(process.cmdline()).startswith("ray::Actor")
    return False
