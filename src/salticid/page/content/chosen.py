"""`--keep all` and `--select`: the blocks that the user takes for a page's text."""

from copy import copy

from salticid.core.page import Keep
from salticid.page.document import Document
from salticid.page.layout import Layout


def chosen_blocks(document: Document, keep: Keep) -> tuple[Document, list[bool]] | None:
    """The page with its menus laid out too, and which blocks are chosen.

    None if the user leaves it to us, or the selector matches no text.
    """
    if not (keep.all or keep.selector):
        return None
    layout = Layout(document.layout.boxes[0].node, whole=True, formulas=document.layout.formulas)
    document = copy(document)
    document.layout = layout
    kept = [keep.all] * len(layout.blocks)
    nodes = document.tree.css(keep.selector) if keep.selector else []
    if any(node.tag == "html" for node in nodes):
        return document, [True] * len(kept)
    for node in nodes:
        box = layout.boxes[number := layout.box_around(node)]
        if box.node.mem_id == node.mem_id:
            kept[box.start : box.end] = [True] * (box.end - box.start)
        elif words := "".join(node.text().split()):
            # An inline element brings the paragraphs that it holds or stands in.
            for at in range(box.start, box.end):
                block = "".join(layout.blocks[at].text.split())
                kept[at] |= block in words or (layout.blocks[at].box == number and words in block)
    return (document, kept) if keep.all or any(kept) else None
