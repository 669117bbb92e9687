"""What each tag does in a layout."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

BOX, MARKED, INLINE, UNSEEN, BREAK = range(5)
_TAGS = {
    BOX: "address article aside blockquote button caption center dd details dialog dir div dl dt"
    " fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr label legend li"
    " listing main marquee menu nav noscript ol p plaintext pre search section summary table"
    " tbody td tfoot th thead tr ul xmp",
    MARKED: "a b code del em i kbd s samp strike strong tt",
    INLINE: "abbr cite font mark picture small source span sub sup time u",
    UNSEEN: "-comment annotation annotation-xml audio canvas datalist iframe img input link"
    " meta noembed noframes rp rt script select style svg template textarea title video",
    BREAK: "br",
}
_ROLES = {tag: role for role, tags in _TAGS.items() for tag in tags.split()}


def _roles_by_id() -> dict[int, tuple[str, int]]:
    """The parser numbers the standard tags, and a number is quicker to ask for than a name."""
    one, other = LexborHTMLParser(""), LexborHTMLParser("")
    return {
        number: (tag, role)
        for tag, role in _ROLES.items()
        if (number := one.create_node(tag).tag_id) == other.create_node(tag).tag_id
    }


ROLES_BY_ID = _roles_by_id()


def role_by_name(node: LexborNode) -> tuple[str, int]:
    tag = node.tag or "-comment"
    # A hyphen marks a custom element, and most of those are styled as boxes.
    return tag, _ROLES.get(tag, BOX if "-" in tag else INLINE)
