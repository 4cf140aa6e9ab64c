"""TeX as a tree of MathML, limited to elements and attributes that only draw."""

import html
import re
from functools import lru_cache
from typing import TypeAlias
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

# Text, or (tag, attributes, children). The page makes elements from these, and parses no markup.
Node: TypeAlias = "str | tuple[str, dict[str, str], list[Node]]"

# Deeper trees would overflow the stack of the JSON encoder.
MAX_DEPTH = 60
# Macros can expand without end.
_DEFINITION = re.compile(r"\\(?:(?:re)?new(?:command|environment)|[egx]?def|let|Declare)(?![a-z])")
_TAGS = frozenset(
    {"math", "mi", "mn", "mo", "mtext", "mspace", "mrow", "mstyle", "mphantom", "mfrac", "msqrt"}
    | {"mroot", "msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd"}
)
_ATTRIBUTES = frozenset(
    {"display", "displaystyle", "mathvariant", "stretchy", "fence", "form", "accent", "width"}
    | {"linethickness", "movablelimits", "minsize", "maxsize"}
)
_VALUE = re.compile(r"[a-z-]+|\d(?:\.\d+)?(?:em)?")


@lru_cache(maxsize=8192)
def formula(tex: str, *, block: bool = False) -> Node:
    """What cannot be converted is shown as its source."""
    source: Node = ("code", {}, [tex])
    if _DEFINITION.search(tex):
        return source
    try:
        return _allowed(convert_to_element(tex, display="block" if block else "inline"), 0)
    except Exception:  # the converter's errors share no base, and include IndexError
        return source


def _allowed(element: Element, depth: int) -> Node:
    if depth > MAX_DEPTH:
        raise RecursionError
    attributes = {
        name: value
        for name, value in element.attrib.items()
        if name in _ATTRIBUTES and _VALUE.fullmatch(value)
    }
    # The converter leaves its symbols as character references.
    text = html.unescape(element.text or "")
    if element.tag == "mo" and text in ("(", ")", "[", "]", "|"):
        attributes.setdefault("stretchy", "false")  # as in TeX, without \left
    children = [_allowed(child, depth + 1) for child in element]
    tag = element.tag if element.tag in _TAGS else "mrow"
    return tag, attributes, [text, *children] if text else children
