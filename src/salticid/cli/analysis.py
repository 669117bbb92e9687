"""`audit`, `grep`, `graph` and `watch`."""

import click

COMMANDS: list[click.Command] = []
