"""What a page asks of robots, in meta tags and in the X-Robots-Tag header."""

import re
from collections.abc import Iterable

_OUR_NAME = "salticid"
# A value is no directive: `max-image-preview: none` does not mean `none`.
_VALUED = re.compile(r"unavailable_after\s*+:[^,]*+|max-[a-z-]{1,20}+\s*+:\s*+[\w-]*+")
_WORD = re.compile(r"([\w*-]++)(\s*+:)?")


def robot_directives(lines: Iterable[str]) -> set[str]:
    """The directives meant for us. `otherbot: noindex, nofollow` is for another robot alone."""
    directives = set()
    for line in lines:
        applies = True
        for word, colon in _WORD.findall(_VALUED.sub("", line.lower())):
            if colon and not word.isdigit():
                applies = word in (_OUR_NAME, "robots", "*")
            elif applies:
                directives.add(word)
    return directives | {"noindex", "nofollow"} if "none" in directives else directives
