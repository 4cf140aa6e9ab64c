import json

import pytest

from refute.report.page.statement import statement_nodes


def outline(node):
    """Elements as tag(children), with a formula's own structure left out."""
    if isinstance(node, str):
        return node
    tag, attributes, children = node
    if tag == "math":
        return f"math:{attributes['display']}"
    return f"{tag}({''.join(map(outline, children))})"


def shown(text):
    return "".join(map(outline, statement_nodes(text)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Do:\n- a\n- b", "p(Do:)ul(li(a)li(b))"),
        ("1. a\r\n2. b", "ol(li(a)li(b))"),
        (r"\begin{itemize} \item a \item b \end{itemize} c", "ul(li(a)li(b))p(c)"),
        ("# Scoring\n    indented", "h4(Scoring)p(indented)"),
        ("**n**th *i*th _a_ (*$x$*)", "p(strong(n)th em(i)th em(a) (em(math:inline)))"),
        (r"\textbf{at $n$} \emph{a} \texttt{*b*}", "p(strong(at math:inline) em(a) code(*b*))"),
        ("$$$a_i * b_i$$$$$$c$$$ cost $5 or $6", "p(math:inlinemath:inline cost $5 or $6)"),
        ("$$$n$$$ and $$$$$$a\n+ b$$$$$$", "p(math:inline and math:block)"),
        ("$$\na\n- b\n$$", "p(math:block)"),
        (r"$a$ \(b\) \[c\] \$5 9\%", "p(math:inline math:inline math:block $5 9%)"),
        ("```\n$N$ $a_1$\n.$.$.\n```", "pre(math:inline math:inline\n.$.$.\n)"),
        ("```sh\necho $a$\n```", "pre(echo $a$\n)"),
        ("`$a$`\n```\n$$\n- \\item $$\n```", "p(code($a$))pre($$\n- \\item $$\n)"),
    ],
)
def test_markdown_and_tex_become_elements(text, expected):
    assert shown(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "2*n and 3*m, 2**31 and 2**63, (a)*(b)*(c)",
        """'*' or '*', "_" or "_", "..*." or ".*..", a_i and b_i""",
        r"'/' or '\'",
        "``yes'' or ``no''",
        "a[i](b) ![c](d) <b>e</b> <http://f>",
        "[a]: b",
    ],
)
def test_plain_text_loses_no_character(text):
    assert shown(text) == f"p({text})"


@pytest.mark.parametrize("tex", [r"\def\a{\a\a}\a", "x^", "{" * 900 + "x" + "}" * 900])
def test_a_formula_that_cannot_be_drawn_is_shown_as_its_source(tex):
    assert statement_nodes(f"$$${tex}$$$") == [("p", {}, [("code", {}, [tex])])]


@pytest.mark.parametrize("text", ["*a " * 2000 + "b* " * 2000, "> " * 2000, "- " * 2000 + "a"])
def test_deep_nesting_overflows_no_stack(text):
    assert json.dumps(statement_nodes(text))
