"""The entry point. It lists the commands, and turns an error into one line and an exit status."""

import atexit
import gc
import os
import re
import signal
import sys
from typing import NoReturn

import click

from salticid.cli import (
    collection,
    demo,
    doctor,
    export,
    forms,
    forum,
    reports,
    search,
    serve,
    status,
    table,
    upkeep,
)
from salticid.cli.terminal import set_up_streams, tell
from salticid.core.errors import SalticidError, UsageError
from salticid.core.version import __version__

FAILED, WRONG_USAGE, INTERRUPTED = 1, 2, 130
_NEW_OBJECTS = 30_000


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order of use, not of the alphabet


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="New here? Run `salticid demo`. Options follow the command.",
)
@click.version_option(__version__, message="salticid %(version)s")
def app() -> None:
    """A focused web crawler and private search engine."""


def _complete_file_names(command: click.Command) -> None:
    """A shell offers file names only for the type Path, which here checks nothing."""
    for parameter in command.params:
        if parameter.type is click.STRING and re.search("FILE|PATH|DIR", parameter.metavar or ""):
            parameter.type = click.Path(readable=False)


for _command in (
    collection.crawl,
    collection.mark,
    forum.forum,
    forms.forms,
    table.table,
    collection.add,
    search.search,
    collection.index,
    upkeep.remove,
    upkeep.compact,
    search.history,
    search.profession,
    export.export,
    status.status,
    status.describe,
    status.why,
    status.changes,
    status.inspect,
    reports.audit,
    reports.grep,
    reports.graph,
    reports.watch,
    serve.serve,
    serve.mcp,
    doctor.doctor,
    demo.demo,
):
    _complete_file_names(_command)
    app.add_command(_command)


def main() -> NoReturn:
    set_up_streams()
    # Our matrices are small, so more threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Most objects here are modules' own, so collecting while importing or exiting finds nothing.
    gc.set_threshold(_NEW_OBJECTS)
    atexit.register(gc.freeze)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        # On Windows, click would take a pattern or a query for a glob of file names.
        code = app.main(prog_name="salticid", standalone_mode=False, windows_expand_args=False)
        sys.exit(code or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(WRONG_USAGE)
    except click.UsageError as error:
        _fail(_with_advice(error), WRONG_USAGE)
    except SalticidError as error:
        _fail(error.with_flags, WRONG_USAGE if isinstance(error, UsageError) else FAILED)
    except (click.Abort, KeyboardInterrupt):
        # A second Ctrl-C leaves the crawl's thread running. Stopping dead is as safe as a kill.
        sys.stderr.flush()
        os._exit(INTERRUPTED)


def _with_advice(error: click.UsageError) -> str:
    command = error.ctx.command_path if error.ctx else "salticid"
    message = error.format_message().rstrip(".")
    if isinstance(error, click.NoSuchOption) and command == "salticid":
        return f"{message}; options follow the command, as in `salticid status -c birds`"
    joint = " See" if message.endswith("?") else "; see"
    return f"{message}{joint} `{command} --help`"


def _fail(message: str, code: int) -> NoReturn:
    tell(f"salticid: {message}")
    sys.exit(code)
