"""A statement, however it was written or copied, as normalised text in sections.

In normalised text each formula stands between dollars in plain ASCII, literal text is in double
quotes, and a paragraph or a list item ("- ", indented by two spaces a level) is one line. A format
diagram keeps its lines in a ``` fence, with each name between its own dollars and `...` for dots.
"""

import re
from dataclasses import dataclass

from refute.inputs.sources.statement.bare_formulas import names_in_bounds
from refute.inputs.sources.statement.markup import Style, normalise, with_single_dollars
from refute.inputs.sources.statement.sections import Part, find_examples, split_sections

# Statements have a few thousand characters. The rest of a longer text is left unread.
MAX_CHARACTERS = 100_000

_EXAMPLE_PARTS = (Part.EXAMPLE_INPUT, Part.EXAMPLE_OUTPUT)


@dataclass(frozen=True)
class Page:
    """`whole` has every section but the examples. `assumptions` are sentences for the user."""

    input: str
    constraints: str
    whole: str
    examples: tuple[tuple[str, str], ...] = ()
    assumptions: tuple[str, ...] = ()


def read_page(text: str) -> Page:
    """The page that `text` holds. With no Input heading, all of it counts as the Input section."""
    sections = split_sections(_cleaned(text[:MAX_CHARACTERS]))
    prose = [section for section in sections if section.part not in _EXAMPLE_PARTS]
    texts = [with_single_dollars("\n".join(section.lines)) for section in prose]
    everything = "\n".join(texts)
    style = Style(bool(re.search(r"\$[^$\n]+\$(?!\d)", everything)), names_in_bounds(everything))
    has_input = any(section.part is Part.INPUT for section in prose)
    parts: dict[Part, list[str]] = {part: [] for part in Part}
    whole = []
    for section, body in zip(prose, texts, strict=True):
        part = Part.INPUT if section.part is Part.OTHER and not has_input else section.part
        written = normalise(body.split("\n"), style, find_diagrams=part is Part.INPUT)
        parts[part].append(written)
        whole += [section.heading.replace("$", ""), written]
    return Page(
        _joined(parts[Part.INPUT]),
        _joined(parts[Part.CONSTRAINTS]),
        _joined(whole),
        find_examples(sections),
    )


def _cleaned(text: str) -> str:
    """The text with one kind of line break and of space, and no invisible characters."""
    text = re.sub("[\0\u00ad\u200b-\u200f\u2060-\u2064\ufeff]", "", "\n".join(text.splitlines()))
    return re.sub(r"[^\S\n\t]", " ", text)


def _joined(texts: list[str]) -> str:
    return "\n\n".join(filter(None, texts))
