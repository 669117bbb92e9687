"""Where jobs run: in the engine's process, or in worker processes."""

from salticid.engine.runners.base import Runner
from salticid.model.settings import Settings


def make_runner(settings: Settings) -> Runner:
    """Must be called inside a running event loop."""
    if settings.workers > 1:
        from salticid.engine.runners.processes import ProcessRunner

        return ProcessRunner(settings.manners, settings.workers)
    from salticid.engine.runners.inline import InlineRunner

    return InlineRunner(settings.manners)
