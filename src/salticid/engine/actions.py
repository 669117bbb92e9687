"""Links that do something (log out, delete, vote, add to cart). They are never followed."""

import re

_ALWAYS = r"log[-_]?(?:out|off)|sign[-_]?(?:out|off)|unsubscribe|add[-_]?to[-_]?(?:cart|basket)"
# These are also the names of articles and manual pages, so they need more than the word.
_VERBS = (
    r"delete|remove|destroy|(?:up|down|un)?vote|(?:un)?like|(?:un)?subscribe|(?:un)?watch"
    r"|(?:un)?follow|(?:un)?bookmark|report|mark[-_]?(?:as[-_]?|all[-_]?)?(?:un)?read"
)
_ACTING_PATH = re.compile(
    rf"/(?:{_ALWAYS})(?:\.(?:php|aspx?|jsp|do|cgi))?(?:/|$)"
    rf"|[/.]\d+/(?:{_VERBS})/?$"
    r"|/(?:delete|remove|destroy|upvote|downvote|vote|subscribe)(?:/\d{1,3}|/\d{5,})/?$"
    r"|/(?:cart|basket|wishlist)/(?:add|remove|clear)\b"
)
_ACTING_QUERY = re.compile(
    rf"[?&;](?:action|act|do|mode|op|cmd|task|sa)=[\w.-]{{0,20}}?(?:{_ALWAYS}|{_VERBS})"
    r"(?![a-z]*(?:s|ed|ers?)\b)"
    rf"|[?&;](?:{_ALWAYS}|delete|remove|(?:up|down)?vote|subscribe|unwatch)(?:[=&;]|$)"
    # A link that carries a token against forgery is one that changes something.
    r"|[?&;]_?(?:[a-z]{0,4}nonce|[cx]srf\w*)=",
    re.IGNORECASE,
)
_ACTING_SCRIPT = re.compile(rf"/(?:{_VERBS})(?:\.(?:php|aspx?|jsp|do|cgi))?/?$")


def is_action(url: str) -> bool:
    path, mark, query = url[url.index("/", 8) :].partition("?")
    if _ACTING_PATH.search(path):
        return True
    if not query:
        return False
    is_script = _ACTING_SCRIPT.search(path) and not path.endswith(("/watch", "/report"))
    return bool(is_script or _ACTING_QUERY.search(mark + query))
