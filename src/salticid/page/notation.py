"""Formulas, exponents and subscripts as plain text."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborNode

_SIGNS = "0123456789+-−–=()"
_RAISED = str.maketrans(_SIGNS, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾")
_LOWERED = str.maketrans(_SIGNS, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎")
# Raised by custom, and read on the line: 1st, 2ème, 3o, Mme.
_ORDINAL = re.compile(r"st|nd|rd|th|[eè]re?|re|i?[eè]me|nde|[aeo]s?|me|lle|TM|SM")
_MAX_SCRIPT = 20
_MAX_MARK = 4
_MAX_DEPTH = 40

_MATH_HINTS = (b"<math", b"math/tex", b'"math', b"=math")
_FORMULAS = (
    ".katex,.mwe-math-element,mjx-container,math,script[type^='math/tex'],.math,"
    "img.latex,img.formulaInl,img.formulaDsp"
)
_DELIMITED = re.compile(r"\\\((.+)\\\)|\\\[(.+)\\\]", re.DOTALL)
_MATHML = {
    "msup": "{0}^{{{1}}}",
    "msub": "{0}_{{{1}}}",
    "msubsup": "{0}_{{{1}}}^{{{2}}}",
    "mover": "{0}^{{{1}}}",
    "munder": "{0}_{{{1}}}",
    "munderover": "{0}_{{{1}}}^{{{2}}}",
    "mfrac": "\\frac{{{0}}}{{{1}}}",
    "mroot": "\\sqrt[{1}]{{{0}}}",
    "semantics": "{0}",
}
_JOINED_BY = {"mtable": " \\\\ ", "mtr": " & ", "mfenced": ","}
_ENCLOSED = {
    "msqrt": "\\sqrt{{{}}}",
    "mtable": "\\begin{{matrix}}{}\\end{{matrix}}",
    "mfenced": "({})",
}


class Formula(NamedTuple):
    """A formula in TeX, and whether it stands on a line of its own."""

    tex: str
    is_display: bool


def script_text(text: str, tag: str) -> str:
    """The text of a <sup> or <sub>, written so that it cannot be read as part of its base."""
    core, is_raised = text.strip(), tag == "sup"
    if not core or len(core) > _MAX_SCRIPT or core[0] == "[" or not any(map(str.isalnum, core)):
        return text
    if not core.strip(_SIGNS):
        return text.translate(_RAISED if is_raised else _LOWERED)
    if is_raised and _ORDINAL.fullmatch(core):
        return text
    sign = "^" if is_raised else "_"
    return text.replace(core, f"{sign}{core}" if core.isalnum() else f"{sign}({core})")


def note_mark(text: str) -> str:
    """A raised link to a footnote, in brackets."""
    core = text.strip()
    return text.replace(core, f"[{core}]") if core.isalnum() and len(core) <= _MAX_MARK else text


def may_have_formulas(markup: bytes) -> bool:
    """A page of which this is false need not be searched."""
    has_math = b"math" in markup and any(hint in markup for hint in _MATH_HINTS)
    return has_math or b'"latex' in markup or b'"formula' in markup


def find_formulas(root: LexborNode) -> dict[int, Formula]:
    """By the `mem_id` of the element that shows each, whether in MathML, TeX or an image."""
    found = ((node.mem_id, _formula(node)) for node in root.css(_FORMULAS))
    return {
        key: Formula(" ".join(formula.tex.split()), formula.is_display)
        for key, formula in found
        if formula and formula.tex.strip()
    }


def _formula(node: LexborNode) -> Formula | None:
    if node.tag == "script":
        return Formula(node.text(), "display" in node.attrs.sget("type"))
    if node.tag == "img":
        return Formula(node.attrs.sget("alt").strip("$"), False)
    if math := node.css_first("math"):
        source = math.css_first("annotation[encoding*=tex i]")
        tex = source.text() if source else math.attrs.sget("alttext") or _tex_of(math, 0)
        return Formula(tex, math.attrs.sget("display") == "block")
    text = node.text().strip()
    if written := _DELIMITED.fullmatch(text):
        return Formula(written[1] or written[2], written[1] is None)
    image = None if text else node.css_first("img[alt]")
    return Formula(image.attrs.sget("alt"), node.tag == "div") if image else None


def _tex_of(node: LexborNode, depth: int) -> str:
    children = [child for child in node.iter() if child.is_element_node]
    if not children or depth > _MAX_DEPTH:
        return node.text().strip()
    tag = node.tag or ""
    parts = [_tex_of(child, depth + 1) for child in children]
    if tag in _MATHML:
        if tag.startswith("msu") and children[0].tag == "mrow" and not parts[0].endswith(")"):
            parts[0] = f"{{{parts[0]}}}"
        return _MATHML[tag].format(*parts, "", "")
    return _ENCLOSED.get(tag, "{}").format(_JOINED_BY.get(tag, "").join(parts))
