"""A statement's Markdown and TeX as a tree of elements. HTML, links and images stay text."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, emphasis
from markdown_it.token import Token
from mdit_py_plugins.texmath.index import make_inline_func

from refute.report.page.mathml import MAX_DEPTH, Node, formula

# Spans are bounded, so that marks that are never closed cannot make parsing quadratic.
_TEX = r"((?:[^$\\]|\\.){1,2000}?)"
_ARGUMENT = r"([^{}]{1,300})\}"
# What Markdown lacks: (kind, opening mark, pattern of the rest). The first match wins.
_SPANS = (
    ("display_math", "$$$$$$", _TEX + r"\${6}"),
    ("math", "$$$", _TEX + r"\${3}"),
    ("display_math", "$$", _TEX + r"\$\$"),
    ("display_math", r"\[", r"(.{1,2000}?)\\\]"),
    ("math", r"\(", r"(.{1,2000}?)\\\)"),
    ("strong", r"\textbf{", _ARGUMENT),
    ("em", r"\emph{", _ARGUMENT),
    ("em", r"\textit{", _ARGUMENT),
    ("code_inline", r"\texttt{", _ARGUMENT),
    # TeX's ``quotes'' are not code, and the backslash of '\' escapes nothing.
    ("text", "", r"""(``(?=[^`]{0,300}'')|\\(?=['"]))"""),
)
_SINGLE_DOLLARS = ("math", "$", _TEX + r"\$")
# Group 1 is a fence, which is kept as it is. Group 2 is a list's markup in TeX.
_BLOCK_MARKUP = re.compile(
    r"(?s)(```.*?(?:```|\Z))|(\\item\b\s*|\\(?:begin|end)\{(?:itemize|enumerate)\})"
    rf"|(\${{6}}|\${{2,3}}){_TEX}\3|\\\[.{{1,2000}}?\\\]"
)
# Library Checker writes an input's layout as formulas inside a fence that names no language.
_MATH_IN_FENCE = re.compile(r"(?<![^\s(])\$( ?[\w\\|][^$\n]{0,200})\$")
# Statements are often plain text, where the marks in 2*n, a**b or '*' must not pair up.
_OPENS_EMPHASIS = re.compile(r"""(?<![A-Za-z0-9)\]$])[*_]++[\w$`\\(]|(?<!\S)[*_]++["'\[]""")


@lru_cache(maxsize=1024)  # the tasks of one problem share its statement
def statement_nodes(text: str) -> list[Node]:
    # Where mathematics stands between three dollars, a single one is money.
    parser = _parser(single_dollars="$$$" not in text)
    return _tree(parser.parse(_BLOCK_MARKUP.sub(_as_markdown, text)), parser)


def _as_markdown(found: re.Match[str]) -> str:
    if found[2]:
        return "\n- " if found[2].startswith(r"\item") else "\n\n"
    # A formula's line may begin with + or -, which would otherwise start a list.
    return found[1] or re.sub(r"\n(?=[ \t]*[-+*>])", " ", found[0])


@cache
def _parser(*, single_dollars: bool) -> MarkdownIt:
    # In TeX and plain text, indentation is not code and an underline is not a heading.
    parser = MarkdownIt("js-default").disable(["code", "lheading", "strikethrough"])
    parser.disable(["link", "image", "autolink", "reference"])
    for kind, mark, rest in (*_SPANS, _SINGLE_DOLLARS) if single_dollars else _SPANS:
        pattern = re.compile(re.escape(mark) + rest, re.DOTALL)
        rule = make_inline_func({"name": kind, "tag": mark, "rex": pattern, "tmpl": ""})
        parser.inline.ruler.before("escape", kind, rule)
    parser.inline.ruler.at("emphasis", _emphasis)
    return parser


def _emphasis(state: StateInline, silent: bool) -> bool:
    may_open, known = _OPENS_EMPHASIS.match(state.src, state.pos), len(state.delimiters)
    found = emphasis.tokenize(state, silent)
    for delimiter in state.delimiters[known:]:
        delimiter.open &= bool(may_open)
    return found


def _tree(tokens: Iterable[Token], parser: MarkdownIt) -> list[Node]:
    open_elements: list[list[Node]] = [[]]
    for token in tokens:
        if not token.nesting:
            open_elements[-1] += _leaf(token, parser)
        elif token.hidden or token.level > MAX_DEPTH:
            continue
        elif token.nesting > 0:
            children: list[Node] = []
            tag = "h4" if token.type == "heading_open" else token.tag
            start = {"start": str(token.attrs["start"])} if "start" in token.attrs else {}
            open_elements[-1].append((tag, start, children))
            open_elements.append(children)
        else:
            open_elements.pop()
    return open_elements[0]


def _leaf(token: Token, parser: MarkdownIt) -> list[Node]:
    match token.type:
        case "inline":
            return _tree(token.children or (), parser)
        case "math" | "display_math":
            return [formula(token.content, block=token.type == "display_math")]
        case "strong" | "em":
            return [(token.type, {}, _tree(parser.parseInline(token.content), parser))]
        case "fence" if not token.info:
            parts = enumerate(_MATH_IN_FENCE.split(token.content))
            return [("pre", {}, [formula(part) if i % 2 else part for i, part in parts])]
        case "code_inline" | "fence":
            return [("pre" if token.block else "code", {}, [token.content])]
        case "hardbreak" | "hr":
            return [(token.tag, {}, [])]
    return ["\n" if token.type == "softbreak" else token.content]
