"""Where jobs run: in the engine's process, or in worker processes."""

from salticid.engine.runners.base import Runner
from salticid.model.settings import Settings
from salticid.net.sockets import allow_many_connections


def make_runner(settings: Settings) -> Runner:
    """Must be called inside a running event loop."""
    allow_many_connections()  # worker processes inherit it
    if settings.workers > 1:
        from salticid.engine.runners.processes import ProcessRunner

        return ProcessRunner(settings.manners, settings.workers)
    from salticid.engine.runners.inline import InlineRunner

    return InlineRunner(settings.manners)
