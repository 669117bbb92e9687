"""What an element's tag, classes and id say of its purpose, as bit flags.

The words are common ones of web markup. They are evidence only: no reader depends on them.
"""

import re
from functools import lru_cache

(
    ACCEPTED,
    ATTACHMENT,
    AUTHOR,
    AVATAR,
    BOARD,
    BODY,
    CAPTION,
    CHROME,
    CONTENT,
    CONTROL,
    CRUMBS,
    CURRENT,
    DATE,
    EDIT,
    HEADING,
    HIDDEN,
    JOINED,
    LAST,
    PAGER,
    POST,
    QUOTE,
    RANK,
    SIGNATURE,
    SMILEY,
    STICKY,
    THREAD,
    TITLE,
    TOOLS,
) = (1 << bit for bit in range(28))

_NAMES = {
    ACCEPTED: r"(?<!un)(?<!not-)accepted|(?<![a-z])solution|best-?answer",
    ATTACHMENT: r"attach",
    AUTHOR: r"author|auteur|autor|user|poster|nick|member|creator|pseudo|byline|^name$|profile",
    AVATAR: r"avatar|userpic",
    BOARD: r"forum|board|categor|^node",
    BODY: r"(post|message|msg|comment|reply|answer|question)-*(body|content|te?xt|msg|message)",
    CAPTION: r"title|head|author|cit(e|ation)|attribution|name",
    CHROME: r"^(site-|page-|main-)?(sidebar|footer|navbar|menu)$|widget$|cookie|modal$|related",
    CONTENT: r"content|body|message|(^|-)te?xt$|msg",
    CONTROL: r"^(btn|button)|expand-?link|dropdown-menu|tooltip$",
    CRUMBS: r"crumb|^navigat(e|ion)|navbit|linktree|pathway|trail$",
    CURRENT: r"current|active|selected",
    DATE: r"(?<!up)(?<!vali)date|time(?!line)|created|posted|published",
    EDIT: r"(?<!cr)edit(?!or|able|ion)|modified",
    HIDDEN: r"^(sr-only|visually-?hidden|screen-?reader(-text)?)$",
    JOINED: r"join|regist|regdate|since",
    LAST: r"last|latest|recent|teaser",
    PAGER: r"pag(er|ing|inat|e-*(nav|link|num|list|s$|jump))",
    POST: r"post(?!er)|message|comment|reply|answer",
    QUOTE: r"quote(?!d|able)|zitat",
    RANK: r"rank|role|badge|group|(user|member)-?(title|level|status)|reputation|location|count",
    SIGNATURE: r"signatur|(^|-|post|user)sig($|-)",
    SMILEY: r"smil(ey|ie)|emoji|emoticon",
    STICKY: r"sticky(?!-top)|pinned|announce",
    THREAD: r"thread|topic|discussion",
    TITLE: r"title|subject|headline",
    TOOLS: r"(^|-)(actions|buttons|controls|tools|toolbar|reactions?|likes?|share|votes?)($|-)",
}
_PATTERNS = [(flag, re.compile(pattern)) for flag, pattern in _NAMES.items()]
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|_")
# Names that tell of styling or of what lies within, not of the element itself.
_STYLING = re.compile(r"(has|no|with|without|text|justify|align|place|flex|hide|show|can|tag)-")
_DIGITS = re.compile(r"\d+")

TAG_FLAGS = {
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), HEADING),
    **dict.fromkeys(("nav", "aside", "dialog"), CHROME),
    **dict.fromkeys(("button", "label", "legend"), CONTROL),
    "blockquote": QUOTE,
    "cite": CAPTION,
    "header": CAPTION,
    "time": DATE,
}


@lru_cache(maxsize=16384)
def _name_flags(name: str) -> int:
    name = _CAMEL_HUMP.sub("-", name).lower()
    if _STYLING.match(name):
        return 0
    return sum(flag for flag, pattern in _PATTERNS if pattern.search(name))


@lru_cache(maxsize=8192)
def read_names(names: str) -> tuple[tuple[str, ...], int]:
    """The space-separated names with their numbers blanked, and their flags."""
    blanked = tuple(_DIGITS.sub("0", names[:300]).split())
    found = 0
    for name in blanked:
        found |= _name_flags(name)
    return blanked, found
