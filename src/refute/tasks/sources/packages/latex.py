"""A statement's LaTeX as Markdown. Mathematics stays LaTeX, between dollars."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

_COMMENT = re.compile(r"(\\.)|%[^\n]*(?:\n[ \t]*)?")
_VERBATIM = re.compile(
    r"(\\begin\{(?:verbatim|lstlisting)\}.{0,20000}?\\end\{(?:verbatim|lstlisting)\}"
    r"|\\verb\|[^\n|]*\||\\(?:url|href)\{[^{}\n]*\})",
    re.DOTALL,
)
_MARK = re.compile(r"\\(begin|end)\{([a-zA-Z*]+)\}")
_NUMBERING = re.compile(r"\\begin\{enumerate\}(\[resume\])?|\\end\{enumerate\}|\\item\b")
_BRACED = r"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+)\}"
_DEFINITION = re.compile(
    rf"\\(?:(?:new|renew|provide)command\*?|def)\s*\{{?\\([a-zA-Z]+)\}}?\s*(?:\[(\d)\])?{_BRACED}"
)
# Macros may be defined by other macros, or by themselves, so expansion needs an end.
_EXPANSION_PASSES = 4
_MAX_CHARACTERS = 200_000

# For each macro, the arguments that it takes and its Markdown. Those that only lay out give none.
_MACROS = {
    **dict.fromkeys(("texttt", "t", "lstinline"), ("{", "`{0}`")),
    **dict.fromkeys(("emph", "textit", "textsl", "underline"), ("{", "*{0}*")),
    **dict.fromkeys(("section", "subsection", "subsubsection"), ("*{", "\n\n### {1}\n\n")),
    **dict.fromkeys(("vspace", "hspace"), ("*{", "")),
    **dict.fromkeys(("label", "usetikzlibrary", "cline", "removesample", "color"), ("{", "")),
    **dict.fromkeys(("setlength", "sbox", "lstdefinestyle", "setcounter"), ("{{", "")),
    **dict.fromkeys(("newcommand", "renewcommand", "providecommand"), ("*{[[{", "")),
    **dict.fromkeys(("mbox", "text", "textrm", "textsc", "textsf", "textnormal"), ("{", "{0}")),
    **dict.fromkeys(("par", "newline"), ("", "\n\n")),
    "textbf": ("{", "**{0}**"),
    "paragraph": ("*{", "\n\n**{1}** "),
    "textsuperscript": ("{", "^{0}"),
    "textcolor": ("{{", "{1}"),
    "multicolumn": ("{{{", "{2}"),
    "SI": ("{{", "{0} {1}"),
    "href": ("{{", "[{1}]({0})"),
    "url": ("{", "<{0}>"),
    "footnote": ("{", " ({0})"),
    "epigraph": ("{{", "\n\n> {0} ({1})\n\n"),
    "caption": ("[{", "\n\nFigure: {1}\n\n"),
    "ref": ("{", "({0})"),
    "includegraphics": ("*[{", "\n\n(image: {2})\n\n"),
    "lstinputlisting": ("[{", "\n\n(listing: {1})\n\n"),
    "illustration": ("[{{{", ""),
    "newcolumntype": ("{[{", ""),
    "newsavebox": ("{", ""),
    "\\": ("*[", "\n"),
    **{mark: ("", f"\\{mark}") for mark in "$_#"},
}
_SWITCHES = {"tt": "texttt", "ttfamily": "texttt", "bf": "textbf", "it": "emph", "em": "emph"}
_ENVIRONMENTS = {
    **dict.fromkeys(("figure", "table", "itemize", "enumerate", "description"), "["),
    **dict.fromkeys(("tabular", "minipage", "subfigure"), "[{"),
    **dict.fromkeys(("wrapfigure", "tabularx"), "[{{"),
}
_LISTS = ("itemize", "enumerate", "description")
_MATHEMATICS = ("align", "equation", "gather", "multline", "eqnarray", "displaymath")
_SPECIALS = {"``": '"', "''": '"', "~": " ", "&": "&"}
# Private-use characters that protect indentation and line breaks from `_tidied`.
_SPACE = "\ue000"
_BREAK = "\ue001"


def preprocess(text: str) -> str:
    """The LaTeX without its comments, and with the authors' macros expanded."""
    text = re.sub(r"(?s)\\begin\{comment\}.*?(?:\\end\{comment\}|\Z)", "", text)
    pieces = _VERBATIM.split(text)
    pieces[::2] = [_COMMENT.sub(lambda found: found[1] or "", piece) for piece in pieces[::2]]
    text = "".join(pieces)
    macros = {name: (int(count or 0), body) for name, count, body in _DEFINITION.findall(text)}
    text = _DEFINITION.sub("", text)
    for _ in range(_EXPANSION_PASSES):
        for name, (count, body) in macros.items():
            text = _expanded(text, name, count, body)
    return _with_first_numbers(text)


def _with_first_numbers(text: str) -> str:
    """Replace each list's `[resume]` with `[start=N]`, since the text refers to item numbers."""
    items, inside = 0, False

    def numbered(mark: re.Match[str]) -> str:
        nonlocal items, inside
        if mark[0] == "\\item":
            items += inside
        elif inside := mark[0].startswith("\\begin"):
            items = items if mark[1] else 0
        return f"\\begin{{enumerate}}[start={items + 1}]" if mark[1] else mark[0]

    return _NUMBERING.sub(numbered, text)


def _expanded(text: str, name: str, count: int, body: str) -> str:
    def filled(use: re.Match[str]) -> str:
        return re.sub(r"#([1-9])", lambda n: use[int(n[1])] if int(n[1]) <= count else "", body)

    use = re.compile(rf"\\{name}(?![a-zA-Z])" + (_BRACED * count or r"(?:\{\})?"))
    size = len(text) * (1 + body.count("#")) + text.count(f"\\{name}") * len(body)
    return use.sub(filled, text) if size <= _MAX_CHARACTERS else text


def markdown(text: str) -> str:
    """The result of `preprocess` as Markdown. LaTeX that cannot be parsed is returned as is."""
    from pylatexenc.latexwalker import LatexWalker

    if len(text) > _MAX_CHARACTERS:
        return text.strip()
    # The parser knows only `verbatim` as a place where LaTeX does not apply.
    source = re.sub(r"\\(begin|end)\{lstlisting\}(?:\[[^\]\n]*\])?", r"\\\1{verbatim}", text)
    source = re.sub(r"\\(?:url|href)\{[^{}\n]*", lambda m: m[0].replace("%", r"\%"), source)
    # An \item inside it would no longer belong to its list.
    source = re.sub(r"\\(?:begin|end)\{samepage\}", "", source)
    # A heading may have cut an environment in two.
    marks = Counter(_MARK.findall(source))
    source = _MARK.sub(lambda m: m[0] * (marks["begin", m[2]] == marks["end", m[2]]), source)
    try:
        nodes = LatexWalker(source, _grammar(), tolerant_parsing=False).get_latex_nodes()[0]
        written = _render(nodes)
    except Exception:  # Broken LaTeX raises all kinds of errors in the parser.
        return text.strip()
    return _tidied(written).replace(_SPACE, " ").replace(_BREAK, "\n")


@cache
def _grammar() -> Any:
    from pylatexenc.latexwalker import get_default_latex_context_db
    from pylatexenc.macrospec import EnvironmentSpec, MacroSpec

    grammar = get_default_latex_context_db()
    grammar.add_context_category(
        "statements",
        prepend=True,
        macros=[MacroSpec(name, takes) for name, (takes, _) in _MACROS.items() if name != "\\"],
        environments=[EnvironmentSpec(name, takes) for name, takes in _ENVIRONMENTS.items()],
    )
    return grammar


@cache
def _symbols() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text

    return LatexNodes2Text(math_mode="verbatim")


def _tidied(text: str) -> str:
    lines = (re.sub(r"[ \t]+", " ", line).strip() for line in text.split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def _render(nodes: Sequence[Any]) -> str:
    return "".join(map(_node, nodes))


def _node(node: Any) -> str:
    match type(node).__name__:
        case "LatexCharsNode":
            return str(node.chars).replace("`", "'")
        case "LatexGroupNode":
            switch = _SWITCHES.get(_macro_name(node.nodelist[0])) if node.nodelist else None
            inner = _render(node.nodelist)
            return _filled(_MACROS[switch][1], [inner]) if switch else inner
        case "LatexMathNode":
            opening, closing = node.delimiters
            formula = node.latex_verbatim()[len(opening) : -len(closing)].strip()
            return f"${formula}$" if node.displaytype == "inline" else f"\n\n$${formula}$$\n\n"
        case "LatexSpecialsNode":
            return _SPECIALS.get(node.specials_chars) or str(_symbols().node_to_text(node))
        case "LatexMacroNode":
            return _macro(node)
        case "LatexEnvironmentNode":
            return f"\n\n{_environment(node)}\n\n"
    return ""


def _macro_name(node: Any) -> str:
    return str(getattr(node, "macroname", ""))


def _macro(node: Any) -> str:
    if node.macroname == "verb":
        return f"`{node.nodeargd.verbatim_text}`"
    if node.macroname not in _MACROS:
        return f"{_symbols().node_to_text(node)}{node.macro_post_space}"
    given = node.nodeargd.argnlist if node.nodeargd else []
    arguments = [_node(each) if each else "" for each in given]
    if node.macroname in ("href", "url"):
        arguments[0] = given[0].latex_verbatim()[1:-1].replace("\\", "")
    return _filled(_MACROS[node.macroname][1], arguments)


def _filled(form: str, arguments: Sequence[str]) -> str:
    arguments = [" ".join(argument.split()) for argument in arguments]
    if form.startswith("`"):
        # Nothing is markup in code, and a formula could not be shown there.
        code = re.sub(r"\\([$_#])", r"\1", arguments[0]).replace("`", "")
        return arguments[0] if re.search(r"(?<!\\)\$", arguments[0]) else code and f"`{code}`"
    return form.format(*arguments)


def _environment(node: Any) -> str:
    name = node.environmentname.rstrip("*")
    if name == "verbatim":
        code = node.nodeargd.verbatim_text.strip("\n").rstrip()
        return f"```\n{code}\n```".replace(" ", _SPACE).replace("\n", _BREAK)
    if name in _MATHEMATICS:
        inner = "".join(part.latex_verbatim() for part in node.nodelist).strip()
        return f"$$\\begin{{aligned}}{inner}\\end{{aligned}}$$" if "&" in inner else f"$${inner}$$"
    if name in _LISTS:
        start = re.match(r"[^\n]*?\[start=(\d{1,4})\]", node.latex_verbatim())
        return _list(node.nodelist, int(start[1]) if start else 1, numbered=name == "enumerate")
    if name in ("tabular", "tabularx"):
        return _table(node.nodelist)
    return "(drawing)" if name == "tikzpicture" else _render(node.nodelist)


def _split(nodes: Sequence[Any], mark: str) -> list[list[Any]]:
    """Each part but the first begins with its mark, which is a macro's name or `&`."""
    parts: list[list[Any]] = [[]]
    for node in nodes:
        if mark in (_macro_name(node), getattr(node, "specials_chars", None)):
            parts.append([])
        parts[-1].append(node)
    return parts


def _list(nodes: Sequence[Any], start: int, *, numbered: bool) -> str:
    lines = []
    for number, (item, *rest) in enumerate(_split(nodes, "item")[1:], start):
        bullet = f"{number}. " if numbered else "- "
        label = "".join(f"{_node(each)} " for each in item.nodeargd.argnlist if each)
        indent = _SPACE * len(bullet)
        text = _tidied(label + _render(rest)).replace(_BREAK, _BREAK + indent)
        lines.append(bullet + re.sub(r"\n(?!\n)", f"\n{indent}", text))
    return "\n".join(lines)


def _table(nodes: Sequence[Any]) -> str:
    rows = []
    for row in _split(nodes, "\\"):
        first, *others = _split(row, "&")
        texts = [_render(first), *(_render(cell[1:]) for cell in others)]
        if any(cells := [" ".join(text.split()).replace("|", "\\|") for text in texts]):
            rows.append(cells)
    rows[1:1] = [["---"] * max(map(len, rows))] if rows else []
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)
