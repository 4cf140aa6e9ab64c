"""A statement in the file that a user has: text, Markdown, LaTeX, a saved web page or a PDF."""

import io
import logging
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from refute.core.errors import InputError
from refute.storage.text import decode, encodable
from refute.tasks.sources.packages.latex import markdown, preprocess
from refute.tasks.sources.packages.tree import Tree, as_input_error
from refute.tasks.sources.statement_html import html_markdown

# Enough for a PDF with pictures, or a web page that was saved with its scripts and fonts.
MAX_FILE_BYTES = 16 << 20
# The longest statements have a tenth of this.
MAX_STATEMENT_CHARACTERS = 200_000
# One problem takes a few pages. More are a contest's booklet or another document.
MAX_PDF_PAGES = 10
# Scripts are set at about 70% of the size of their line.
_SCRIPT_SIZE = 0.85

_HTML = re.compile(r"\s*(?:<!--.{0,500}?-->\s*)?<(?:!doctype html|html|\?xml)", re.I | re.DOTALL)
_LATEX = re.compile(r"^\\(?:documentclass|problemname|begin\{problem\}|section\*?\{)", re.MULTILINE)
# The headings of olymp.sty, which Polygon uses, and of the Kattis and BAPC classes.
_LATEX_HEADING = re.compile(
    r"\\(Input|Output)File\b|\\(Examples?|Notes?|Scoring|Interaction|Constraints)\b"
    r"|\\begin\{(Input|Output)\}"
)


def read_statement(path: Path) -> str:
    """The statement as text or Markdown, with any mathematics as LaTeX."""
    if not os.path.exists(path):
        raise InputError(f"{path}: no such file")
    with as_input_error(path):
        data = Tree(Path(path.absolute().anchor)).data(path.absolute(), MAX_FILE_BYTES)
    return statement_in(data, path)


def statement_in(data: bytes, path: Path) -> str:
    """Like read_statement, for the content of a file of this name."""
    is_pdf = data.startswith(b"%PDF-") or path.suffix.lower() == ".pdf"
    text = encodable(_pdf_text(path, data) if is_pdf else _text(path, data))
    if not text.strip():
        advice = "; if it is a scan, type its Input section into a text file" if is_pdf else ""
        raise InputError(f"{path}: the statement has no text{advice}")
    if len(text) > MAX_STATEMENT_CHARACTERS:
        raise InputError(
            f"{path}: the statement is over the limit of {MAX_STATEMENT_CHARACTERS:,} characters"
        )
    return text


def _text(path: Path, data: bytes) -> str:
    text, suffix = decode(data).replace("\r\n", "\n"), path.suffix.lower()
    if "\0" in text:
        raise InputError(f"{path}: a statement must be text, Markdown, LaTeX, HTML or PDF")
    if suffix in (".html", ".htm", ".xhtml") or _HTML.match(text):
        with as_input_error(path):
            return html_markdown(data)
    is_latex = suffix == ".tex" or (suffix != ".md" and _LATEX.search(text))
    return _latex_markdown(text) if is_latex and len(text) <= MAX_STATEMENT_CHARACTERS else text


def _latex_markdown(source: str) -> str:
    text = preprocess(source).rpartition("\\begin{document}")[2]
    text = re.sub(r"\\(?:begin\{problem\}|problemname)(\{[^{}]*\})(?:\{[^{}]*\})*", r"\1\n\n", text)
    text = re.sub(r"\\end\{(?:problem|document|Input|Output)\}", "", text)
    text = re.sub(r"\\(?:begin|end)\{example\}|\\exmpfile\{[^{}]*\}\{[^{}]*\}", "", text)
    text = re.sub(r"\\exmp\{([^{}]*)\}\s*\{([^{}]*)\}", _latex_example, text)
    text = _LATEX_HEADING.sub(lambda found: f"\\section{{{found[found.lastindex or 0]}}}", text)
    # Each part is converted alone, so that LaTeX which is broken in one leaves the others readable.
    parts = re.split(r"\\(?:sub)?section\*?\{([^{}]*)\}", text)
    written = [f"### {part}" if at % 2 else markdown(part) for at, part in enumerate(parts)]
    return "\n\n".join(filter(None, written)) + "\n"


def _latex_example(example: re.Match[str]) -> str:
    return "".join(
        f"\\section{{Example {heading}}}\\begin{{verbatim}}\n{text.strip()}\n\\end{{verbatim}}"
        for heading, text in zip(("Input", "Output"), example.groups(), strict=True)
    )


def _pdf_text(path: Path, data: bytes) -> str:
    from pypdf import PdfReader

    # It logs each flaw that it works around.
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        pages = PdfReader(io.BytesIO(data)).pages
        count = len(pages)
        texts = [_page_text(page) for page in pages] if count <= MAX_PDF_PAGES else []
    except Exception as error:  # A damaged PDF raises all kinds of errors in the parser.
        raise InputError(f"{path}: the PDF cannot be read: {error}") from None
    if count > MAX_PDF_PAGES:
        raise InputError(
            f"{path}: the PDF has {count} pages, and the limit is {MAX_PDF_PAGES}; "
            "save the pages of one problem as a file of their own"
        )
    # A glyph with no Unicode value arrives as its name.
    text = re.sub(r"/(emdash|guillemot(?:left|right))\.cyr", _glyph, "\n".join(texts))
    return re.sub(r"\0|(?m:^(?:Page|Страница) \d+ (?:of|из) \d+$)", "", text)


def _glyph(name: re.Match[str]) -> str:
    return "—" if name[1] == "emdash" else '"'


def _page_text(page: Any) -> str:
    """The page's text, with `^{...}` and `_{...}` around small type above and below the line."""
    pieces: list[str] = []
    line_size = line_height = 0.0

    def visit(
        text: str, outer: Sequence[float], inner: Sequence[float], _: Any, size: float
    ) -> None:
        nonlocal line_size, line_height
        size, height = abs(size * inner[3] * outer[3]), inner[5] * outer[3] + outer[5]
        rise = height - line_height
        if text.strip() and size < _SCRIPT_SIZE * line_size and 0 < abs(rise) < line_size / 2:
            ending = text[len(text.rstrip()) :]
            text = f"{'^' if rise > 0 else '_'}{{{text.strip()}}}{ending}"
        elif text.strip():
            line_size, line_height = size, height
        pieces.append(text)

    page.extract_text(visitor_text=visit)
    # A script arrives in pieces where its font changes.
    text = "".join(pieces)
    text = re.sub(r"([_^])\{[^{}]*\}(?: ?\1\{[^{}]*\})+", _joined_script, text)
    # Small type both above and below, with nothing that it belongs to, is a fraction.
    return re.sub(r"(?<=[<≤⩽=(,])\s*\^\{([^{}]*)\}\s*_\{(\w+)\}", r" (\1)/\2", text)


def _joined_script(pieces: re.Match[str]) -> str:
    return pieces[1] + "{" + re.sub(r"[_^{} ]", "", pieces[0]) + "}"
