"""A saved web page of a problem as Markdown. Mathematics becomes LaTeX, between dollars."""

import re
import warnings
from typing import TYPE_CHECKING

from refute.storage.text import decode
from refute.tasks.sources.packages.tree import Unusable

if TYPE_CHECKING:
    from bs4.element import PageElement, Tag

# A page with many typeset formulas has about 20,000 tags, and parsing takes time for each.
MAX_TAGS = 100_000

# Where Codeforces, AtCoder, Kattis and CSES put the statement, the narrowest first.
_STATEMENTS = (".problem-statement", ".lang-en", "#task-statement", ".problembody", ".md", "main")
_HIDDEN_TAGS = ("head", "script", "style", "nav", "footer", "button", "svg", "select", "noscript")
_HIDDEN_CLASSES = {"MathJax_Preview", "katex-html", "btn-copy", "input-output-copier", "header"}
_BLOCKS = ("p", "div", "section", "article", "table", "blockquote", "center", "dd", "dt")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_MATHML = {
    "msub": "{0}_{{{1}}}",
    "msup": "{0}^{{{1}}}",
    "msubsup": "{0}_{{{1}}}^{{{2}}}",
    "munderover": "{0}_{{{1}}}^{{{2}}}",
    "mfrac": "\\frac{{{0}}}{{{1}}}",
}
# A private-use character that protects indentation until the spaces between tags are gone.
_SPACE = "\ue000"


def html_markdown(data: bytes) -> str:
    from bs4 import BeautifulSoup, ParserRejectedMarkup
    from bs4.dammit import EncodingDetector

    declared = EncodingDetector.find_declared_encoding(data, is_html=True)
    text = decode(data, "utf-8", declared) if declared else decode(data)
    if text.count("<") > 2 * MAX_TAGS:
        raise Unusable(f"the page is over the limit of {MAX_TAGS:,} tags")
    try:
        with warnings.catch_warnings(action="ignore"):  # That the text looks like XML or a path.
            page = BeautifulSoup(text.replace("\r\n", "\n"), "html.parser")
        written = _render(next(filter(None, map(page.select_one, _STATEMENTS)), page))
    except (RecursionError, ParserRejectedMarkup):
        raise Unusable("the page's HTML cannot be read; copy its text into a file") from None
    text = "\n".join(line.strip() for line in written.split("\n"))
    return re.sub(r"\n{3,}", "\n\n", text).strip().replace(_SPACE, " ") + "\n"


def _render(node: "PageElement", *, in_pre: bool = False) -> str:
    from bs4.element import NavigableString, Tag

    if not isinstance(node, Tag):
        text = str(node) if type(node) is NavigableString else ""
        return text if in_pre else re.sub(r"\s+", " ", text)
    classes = set(node.get_attribute_list("class"))
    if (formula := _formula(node, classes)) is not None:
        return f"${' '.join(formula.split())}$" if formula.strip() else ""
    if node.name in _HIDDEN_TAGS or classes & _HIDDEN_CLASSES:
        return ""
    if node.name == "table" and node.pre:
        return _examples(node)
    inner = "".join(
        [_render(child, in_pre=in_pre or node.name == "pre") for child in node.children]
    )
    if node.name in ("sup", "sub"):
        return f"{'^' if node.name == 'sup' else '_'}{{{inner.strip()}}}"
    if node.name == "br":
        return "\n"
    if in_pre:
        return inner.rstrip("\n") + "\n" if node.name == "div" else inner
    return _marked_up(node.name, classes, inner)


def _marked_up(tag: str, classes: set[str], inner: str) -> str:
    text = inner.strip()
    if tag == "pre":
        lines = inner.strip("\n").rstrip().replace(" ", _SPACE)
        return f"\n\n```\n{lines}\n```\n\n"
    if tag in _HEADINGS or classes & {"section-title", "title"}:
        return f"\n\n### {' '.join(text.split())}\n\n"
    if tag in ("code", "tt", "kbd", "samp") or "tex-font-style-tt" in classes:
        return f"`{text}`" if text else inner
    if tag == "li":
        return "\n- " + re.sub(r"\s*\n\s*", "\n" + 2 * _SPACE, text)
    if tag == "tr":
        return f"\n| {text}"
    if tag in ("td", "th"):
        return " ".join(text.split()) + " | "
    return f"\n\n{text}\n\n" if tag in (*_BLOCKS, "ul", "ol") else inner


def _examples(table: "Tag") -> str:
    """A table with inputs on the left and outputs on the right."""
    headings = ("Example Input", "Example Output")
    return "".join(
        f"\n\n### {headings[at % 2]}{_render(block)}"
        for at, block in enumerate(table.find_all("pre"))
    )


def _formula(node: "Tag", classes: set[str]) -> str | None:
    """The LaTeX of a formula, "" for a second copy of one, and None for any other element."""
    if node.name == "script":
        return str(node.string or "") if "math/tex" in str(node.get("type")) else None
    if classes & {"MathJax", "MathJax_Display", "MathJax_SVG", "MathJax_CHTML", "mjx-chtml"}:
        # Version 2 keeps the source in a script after it, but some ways to save drop scripts.
        following = node.find_next_sibling()
        if following and following.name == "script":
            return ""
        return _mathml(node.math) if node.math else None
    if node.name == "math" or "katex" in classes:
        source = node.find("annotation")
        return source.get_text() if source else _mathml(node.math or node)
    if node.name == "var" or classes & {"tex-span", "math"}:
        inner = "".join([_render(child) for child in node.children])
        return re.sub(r"\$|\\[()]", "", inner)
    return None


def _mathml(node: "Tag") -> str:
    parts = [_mathml(child) for child in node.find_all(recursive=False)]
    if node.name in _MATHML:
        return _MATHML[node.name].format(*parts, "", "", "")
    return "".join(parts) if parts else " " if node.name == "mspace" else node.get_text()
