"""`serve` and `mcp`."""

import click

COMMANDS: list[click.Command] = []
