"""Reword a message that names flags, for a reader in the web interface or over MCP."""

import re
from collections.abc import Mapping

_FLAG = re.compile(r"(?<![^\s(])--[a-z][a-z-]*")
_ADD = re.compile(rf"\badd(?= ({_FLAG.pattern}))")
_ANOTHER_FOLDER = re.compile(r",? or name [^;,]* with -c\b|; name [^;]* with -c\b")
_SERVER_FLAGS = (
    "--allow-private",
    "--blocklist",
    "--contact",
    "--cookies",
    "--delay",
    "--provider",
    "--proxy",
    "--render",
    "--user-agent",
)


def reworded(message: str, controls: Mapping[str, str], command: str, verb: str = "add") -> str:
    """Replace each flag by the reader's control for it, or else say where the flag is given.

    `controls` maps flags to controls. `command` is the one that started the server.
    `verb` is what one does with a control, and replaces the "add" before its flag.
    """
    message = _ANOTHER_FOLDER.sub("", message)
    others = [flag for flag in dict.fromkeys(_FLAG.findall(message)) if flag not in controls]
    message = _ADD.sub(lambda add: verb if add[1] in controls else add[0], message)
    message = _FLAG.sub(lambda flag: controls.get(flag[0], flag[0]), message)
    if not others:
        return message
    if all(flag in _SERVER_FLAGS for flag in others):
        where = f"when you start `salticid {command}`"
    else:
        where = "on the command line"
    stop = "." if message.endswith(".") else ""
    return f"{message.removesuffix('.')} ({where}){stop}"
