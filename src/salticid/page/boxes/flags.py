"""What an element's tag, classes and id say of its purpose, as bit flags.

The words are common ones of web markup. They are evidence only: no reader depends on them.
"""

import re
from functools import lru_cache

_PATTERNS: dict[int, re.Pattern[str]] = {}


def _flag(pattern: str) -> int:
    """A new flag, for the elements that have a name in which the pattern is found."""
    flag = 2 << len(_PATTERNS)
    _PATTERNS[flag] = re.compile(pattern)
    return flag


HEADING = 1  # only a tag sets it
ACCEPTED = _flag(r"(?<!un)(?<!not-)accepted|(?<![a-z])solution|best-?answer")
ATTACHMENT = _flag(r"attach")
AUTHOR = _flag(r"author|auteur|autor|user|poster|nick|member|creator|pseudo|byline|^name$|profile")
AVATAR = _flag(r"avatar|userpic")
BOARD = _flag(r"forum|board|categor|^node")
BODY = _flag(r"(post|message|msg|comment|reply|answer|question)-*(body|content|te?xt|msg|message)")
CAPTION = _flag(r"title|head|author|cit(e|ation)|attribution|name")
CHROME = _flag(r"^(site-|page-|main-)?(sidebar|footer|navbar|menu)$|widget$|cookie|modal$|related")
CONTENT = _flag(r"content|body|message|(^|-)te?xt$|msg")
CONTROL = _flag(r"^(btn|button)|expand-?link|dropdown-menu|tooltip$")
CRUMBS = _flag(r"crumb|^navigat(e|ion)|navbit|linktree|pathway|trail$")
CURRENT = _flag(r"current|active|selected")
DATE = _flag(r"(?<!up)(?<!vali)date|time(?!line)|created|posted|published")
EDIT = _flag(r"(?<!cr)edit(?!or|able|ion)|modified")
HIDDEN = _flag(r"^(sr-only|visually-?hidden|screen-?reader(-text)?)$")
JOINED = _flag(r"join|regist|regdate|since")
LAST = _flag(r"last|latest|recent|teaser")
PAGER = _flag(r"pag(er|ing|inat|e-*(nav|link|num|list|s$|jump))")
POST = _flag(r"post(?!er)|message|comment|reply|answer")
QUOTE = _flag(r"quote(?!d|able)|zitat")
RANK = _flag(r"rank|role|badge|group|(user|member)-?(title|level|status)|reputation|location|count")
SIGNATURE = _flag(r"signatur|(^|-|post|user)sig($|-)")
SMILEY = _flag(r"smil(ey|ie)|emoji|emoticon")
STICKY = _flag(r"sticky(?!-top)|pinned|announce")
THREAD = _flag(r"thread|topic|discussion")
TITLE = _flag(r"title|subject|headline")
TOOLS = _flag(r"(^|-)(actions|buttons|controls|tools|toolbar|reactions?|likes?|share|votes?)($|-)")
UNDISPLAYED = _flag(r"^((is|js|tw)-)?hidden$|^(d-none|hide)$")
DISPLAYED_IF_WIDE = _flag(r"^(d-)?(sm|md|lg|xl)[-:](block|flex|grid|inline|table)")
SOURCE = _flag(r"(^|-)(raw|source|markdown|bbcode)($|-)")
DIALOG = _flag(r"^modal$")

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|_")
# Names that tell of styling or of what lies within, not of the element itself.
_STYLING = re.compile(r"(has|no|with|without|text|justify|align|place|flex|hide|show|can|tag)-")
_DIGITS = re.compile(r"\d+")

TAG_FLAGS = {
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), HEADING),
    **dict.fromkeys(("nav", "aside"), CHROME),
    **dict.fromkeys(("button", "label", "legend"), CONTROL),
    "blockquote": QUOTE,
    "cite": CAPTION,
    "dialog": CHROME | DIALOG,
    "header": CAPTION,
    "time": DATE,
}


@lru_cache(maxsize=16384)
def _name_flags(name: str) -> int:
    name = _CAMEL_HUMP.sub("-", name).lower()
    if _STYLING.match(name):
        return 0
    return sum(flag for flag, pattern in _PATTERNS.items() if pattern.search(name))


@lru_cache(maxsize=8192)
def read_names(names: str) -> tuple[tuple[str, ...], int]:
    """The space-separated names with their numbers blanked, and their flags."""
    blanked = tuple(_DIGITS.sub("0", names[:300]).split())
    found = 0
    for name in blanked:
        found |= _name_flags(name)
    return blanked, found
