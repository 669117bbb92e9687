"""Blanking erased posts, quotes and names in HTML.

The elements stay, so that the page is still read as a thread, with its other posts and its pager.
"""

from collections.abc import Callable, Container, Iterable, Sequence
from itertools import islice, pairwise

from selectolax.lexbor import LexborNode

from salticid.core.blanking import Blanker
from salticid.core.removal import ERASED, words_of
from salticid.crawlers.forum.extraction.content import lines_of
from salticid.crawlers.forum.extraction.model import Post, Quote
from salticid.crawlers.forum.extraction.posts import PostSource
from salticid.crawlers.forum.extraction.view import ForumView
from salticid.page.boxes import flags
from salticid.page.boxes.tree import Box, BoxTree

_PERSONAL = flags.ATTACHMENT | flags.AVATAR | flags.RANK | flags.SIGNATURE | flags.SOURCE
_CONTENT_ATTRIBUTES = ("href", "src", "srcset", "data-src", "alt", "title", "poster", "style")
_STRUCTURAL_ATTRIBUTES = ("type", "rel", "method", "itemprop", "itemtype", "role", "lang")
_CAPTION_TEXTS = 3
_CAPTION_LENGTH = 160
_LONGEST_LABEL = 24


class MarkupBlanker:
    """Edits one document in place."""

    def __init__(self, tree: BoxTree, blanker: Blanker) -> None:
        self._tree = tree
        self._blanker = blanker
        self._texts: dict[Box, str] = {}
        """The new text of each box that has one."""
        self._others_words: set[int] = set()
        """The boxes of what other people wrote themselves, which lose only the name."""
        self.has_changed = False

    def blank_posts(self, view: ForumView, is_erased: Callable[[Post], bool]) -> None:
        sources = view.post_sources()
        self._blanker.note_authors(each.post.author for each in sources if each.post.author)
        erased = [each for each in sources if is_erased(each.post)]
        erased_texts = [flattened(each.post.text) for each in erased]
        for source in sources:
            if source in erased:
                self._blank_post(source, [each for each in sources if each not in erased])
            else:
                self._blank_quotes_in(source, erased_texts)

    def blank_quotes(self, texts: Sequence[str]) -> None:
        """In the stored body of someone else's post: blank the quotes that have these texts."""
        erased = [flat for flat in map(flattened, texts) if flat]
        self._spare_own_words(self._tree.root, ())
        for box in self._tree.boxes:
            if box.flags & flags.QUOTE and not box.parent.inherited & flags.QUOTE:
                text = flattened(self._tree.text(box))
                if any(each in text and len(text) < len(each) + _CAPTION_LENGTH for each in erased):
                    self._blank_inside(box)

    def finish(self) -> None:
        """Blank the quotes, passages and names that are left, and write all to the document."""
        tree = self._tree
        for box in tree.boxes:
            if box.flags & flags.QUOTE and self._is_credited(box):
                self._blank_inside(box)
        lines = lines_of(tree, tree.root, ())
        for start, end in pairwise([*(line.start for line in lines), tree.root.end]):
            boxes = [box for box in tree.boxes[start:end] if box.text]
            text = " ".join(box.text for box in boxes if self._is_open(box))
            if self._blanker.has_passage(text):
                self._blank_texts(filter(self._is_open, boxes))
        spared = {tree.boxes[index].node.mem_id for index in self._others_words}
        new_texts = {box.node.mem_id: text for box, text in self._texts.items()}
        root = tree.document.tree.root
        for node in list(root.traverse(include_text=True)) if root else ():
            if node.mem_id in new_texts:
                self._set_text(node, new_texts[node.mem_id])
            else:
                self._blank_node(node, node.mem_id in spared)

    def _is_open(self, box: Box) -> bool:
        return box.index not in self._others_words and box not in self._texts

    def _blank_post(self, source: PostSource, others: list[PostSource]) -> None:
        """Its body, and around that what is the member's own: signature, picture and profile."""
        frame, boxes = source.frame, self._tree.boxes
        byline = {each.index for part in source.byline for each in self._tree.inside(part)}
        self._blank_inside(frame.body, but=byline)
        labels = {box.text for each in others for box in boxes[each.frame.start : each.frame.end]}
        for box in boxes[frame.start : frame.body.index] + boxes[frame.body.end : frame.end]:
            if box.index in byline or (box.text and box.text in labels):
                continue
            is_personal = (box.inherited | box.flags_above(3)) & _PERSONAL
            is_closing = box.index > frame.body.index and box.size > _LONGEST_LABEL and not box.link
            if box.text and (is_personal or (others and is_closing)):
                self._texts[box] = ""
            elif is_personal and not any(map(box.holds, source.byline)):
                self._strip_attributes(box)

    def _blank_quotes_in(self, source: PostSource, erased_texts: list[str]) -> None:
        self._spare_own_words(source.frame.body, source.quotes)
        for index, quote in source.quotes.items():
            if is_erased_quote(quote, self._blanker, erased_texts):
                self._blank_inside(self._tree.boxes[index])

    def _spare_own_words(self, body: Box, quotes: Iterable[int]) -> None:
        tree = self._tree
        quoted = {box.index for index in quotes for box in tree.inside(tree.boxes[index])}
        self._others_words.update(
            box.index
            for box in tree.inside(body)
            if box.text and box.index not in quoted and not box.inherited & flags.QUOTE
            if not box.text.startswith(">")  # a quote, as e-mail writes it
        )

    def _is_credited(self, quote: Box) -> bool:
        """Whether a caption at its start, or just before it, names the author."""
        inner = self._tree.inside(quote)[1:]
        nested = next((box.index for box in inner if box.tag == "blockquote"), quote.end)
        texts = islice((box for box in inner if box.text and box.index < nested), _CAPTION_TEXTS)
        captions = [box for box in texts if _is_in_caption(box, quote)]
        if (before := quote.before) and before.flags & (flags.CAPTION | flags.QUOTE):
            is_caption = before.size < _CAPTION_LENGTH and before.tag != "blockquote"
            captions += [before] if is_caption else []
        return any(self._blanker.mentions(self._tree.text(box)) for box in captions)

    def _blank_inside(self, outer: Box, but: Container[int] = ()) -> None:
        boxes = [box for box in self._tree.inside(outer) if box.index not in but]
        self._blank_texts(box for box in boxes if box.text)
        for box in boxes[1:]:
            self._strip_attributes(box)

    def _blank_texts(self, boxes: Iterable[Box]) -> None:
        for place, box in enumerate(boxes):
            self._texts[box] = "" if place else ERASED

    def _strip_attributes(self, box: Box) -> None:
        for name in _CONTENT_ATTRIBUTES:
            if name in box.attributes and name in box.node.attrs:
                del box.node.attrs[name]
                self.has_changed = True

    def _blank_node(self, node: LexborNode, is_spared: bool) -> None:
        if node.is_text_node:
            blank = self._blanker.without_names if is_spared else self._blanker.blank
            self._set_text(node, blank(node.text_content or ""))
        elif node.is_comment_node:
            if self._blanker.blank(comment := node.html or "") != comment:
                node.decompose()
                self.has_changed = True
        elif node.tag == "template":  # the parser keeps its content apart
            if self._blanker.mentions(node.html or ""):
                node.decompose()
                self.has_changed = True
        else:
            for name, value in node.attributes.items():
                is_free = value and name not in _STRUCTURAL_ATTRIBUTES
                if is_free and (blanked := self._blanker.blank(value or "")) != value:
                    node.attrs[name] = blanked
                    self.has_changed = True

    def _set_text(self, node: LexborNode, text: str) -> None:
        if text != node.text_content:
            node.replace_with(text)
            self.has_changed = True


def is_erased_quote(quote: Quote, blanker: Blanker, erased_texts: Iterable[str]) -> bool:
    """`erased_texts` are those of the erased posts nearby, `flattened`."""
    if blanker.is_name(quote.author):
        return True
    text = flattened(quote.text)
    return bool(text) and any(text in each for each in erased_texts)


def _is_in_caption(text: Box, quote: Box) -> bool:
    around = text.parent.lineage(text.depth - quote.depth - 1)
    return any(box.flags & flags.CAPTION and box.size < _CAPTION_LENGTH for box in around)


def flattened(text: str) -> str:
    """Its words alone, so that it can be looked for in another text."""
    return "".join(f" {word} " for word in words_of(text))
