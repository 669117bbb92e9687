"""The uses that a publisher can opt out of, and how each signal names them."""

import re
from typing import Literal, get_args

Use = Literal["ai-train", "ai-input", "search"]
USES: tuple[Use, ...] = get_args(Use)
MINING: frozenset[str] = frozenset({"ai-train", "ai-input"})
"""What TDMRep and `noai` refuse. Neither tells the two apart, so both count."""

_SIGNAL = re.compile(
    r"(?<![\w-])(ai[-_]train|ai[-_]input|search)\s*=\s*\"?(yes|no)\b", re.IGNORECASE
)


def content_signals(value: str) -> dict[str, bool]:
    """Whether each use that a Content-Signal names is allowed. A `no` outweighs a `yes`."""
    allowed: dict[str, bool] = {}
    for name, answer in _SIGNAL.findall(value):
        use = name.lower().replace("_", "-")
        allowed[use] = allowed.get(use, True) and answer.lower() == "yes"
    return allowed


def tdm_reservation(value: object) -> bool | None:
    """TDMRep's 1 or 0, from a header, a meta tag or JSON. None if it is neither."""
    word = str(value).partition(",")[0].strip().lower()
    return {"1": True, "true": True, "0": False, "false": False}.get(word)
