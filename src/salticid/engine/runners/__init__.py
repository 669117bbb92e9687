"""Where jobs run: in the engine's process, in worker processes, or on a Ray cluster."""

from salticid.core.settings import Settings
from salticid.engine.runners.base import Runner
from salticid.engine.workers.worker import WorkerSetup
from salticid.net.sockets import allow_many_connections


def make_runner(settings: Settings, setup: WorkerSetup) -> Runner:
    """Must be called inside a running event loop."""
    allow_many_connections()  # worker processes inherit it
    if settings.ray:
        from salticid.engine.runners.ray import RayRunner
        from salticid.engine.workers.cluster import ClusterSpec

        return RayRunner(ClusterSpec(settings.ray, settings.workers, setup))
    if settings.workers and settings.workers > 1:
        from salticid.engine.runners.pool import ProcessRunner

        return ProcessRunner(setup, settings.workers)
    from salticid.engine.runners.base import InlineRunner

    return InlineRunner(setup)
