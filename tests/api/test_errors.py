"""An error names keywords in Python, and flags on the command line."""

import ast
import re
from pathlib import Path

import click
import pytest

import salticid
from salticid.cli.app import app


@pytest.mark.parametrize(
    ("options", "flags", "in_python"),
    [
        ({"max_pages": 0}, "--max-pages 0", "max_pages must be 1 or more"),
        ({"max_time": "soon"}, "--max-time soon", "max_time cannot be 'soon'"),
        ({"topic": ""}, "--topic=", "as in topic='sea birds'"),
        ({"full": True}, "--full", "add refresh=True"),
        ({"workers": 0}, "--workers 0", "workers must be"),
        ({"ray": "--x"}, "--ray=--x", "ray cannot be '--x'"),
    ],
)
def test_each_side_reads_its_own_names(collection, cli, options, flags, in_python):
    with pytest.raises(salticid.UsageError, match=in_python):
        collection.crawl("http://birds.test/", **options)
    flag = re.split("[ =]", flags)[0]
    assert flag in cli("crawl", "http://birds.test/", *flags.split()).stderr


def test_every_switch_becomes_a_keyword_with_its_value():
    """Of the flags that our errors name."""
    switches = {
        flag
        for command in app.commands.values()
        for option in command.params
        if isinstance(option, click.Option) and option.is_flag
        for flag in option.opts
    }
    package = Path(salticid.__file__).parent
    files = [path for path in package.rglob("*.py") if package / "cli" not in path.parents]
    nodes = [node for path in files for node in ast.walk(ast.parse(path.read_text("utf-8")))]
    raised = " ".join(ast.unparse(node) for node in nodes if isinstance(node, ast.Raise))
    named = switches & set(re.findall(r"--[a-z-]+", raised))
    assert "--retopic" in named
    assert [flag for flag in named if "=" not in str(salticid.UsageError(flag))] == []
