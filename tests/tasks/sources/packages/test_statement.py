import pytest
from hypothesis import given
from hypothesis import strategies as st

from refute.tasks.sources.packages.statement import Statement, split_statement


@pytest.mark.parametrize(
    "sections",
    [
        r"\begin{Input}n\end{Input} \begin{Output}m\end{Output} \section*{Notes}x",
        r"\section*{Indata}n\section*{Utdata}m\begin{after}\section*{Notes}x\end{after}",
    ],
)
def test_latex_is_split_and_loses_its_comments(sections):
    text = "\\problemname{A {B}}\n5\\% % \\section*{Input} is greedy\n" + sections
    assert split_statement(text, latex=True) == Statement("A B", "5%", "n", "m", "### Notes\n\nx")


@pytest.mark.parametrize(
    ("latex", "markdown"),
    [
        (r"``\texttt{a\_b}'' {\bf is} \emph{x}~\"o \$5", r'"`a_b`" **is** *x* ö \$5'),
        (r"\(a_1 \le 10^9\) and \[x\]", "$a_1 \\le 10^9$ and\n\n$$x$$"),
        (r"\newcommand{\n}{10^5}\newcommand{\p}[1]{<#1>}$\n$ \p{x} $\ne$", r"$10^5$ <x> $\ne$"),
        (
            r"\begin{itemize}\item a\begin{enumerate}\item b\item c\end{enumerate}\end{itemize}",
            "- a\n\n  1. b\n  2. c",
        ),
        (
            r"\begin{enumerate}\item a\end{enumerate}"
            r"\begin{enumerate}[resume]\item b\end{enumerate}",
            "1. a\n\n2. b",
        ),
        (
            r"\begin{tabular}{l|l}\hline a & b\\ $|x|$ & 2\\\end{tabular}",
            "| a | b |\n| --- | --- |\n| $\\|x\\|$ | 2 |",
        ),
        ("\\begin{lstlisting}\n  5 %  2\n\\end{lstlisting}", "```\n  5 %  2\n```"),
        (r"\href{http://a/b%20_c}{here}\vspace{1em} \verb|a%b|", "[here](http://a/b%20_c) `a%b`"),
        (r"\unknown{kept} text", "kept text"),
        (r"broken { \emph{stays}", r"broken { \emph{stays}"),
    ],
)
def test_latex_becomes_markdown(latex, markdown):
    assert split_statement(latex, latex=True).story == markdown


def test_a_macro_that_feeds_on_itself_stays_small():
    text = r"\def\a{" + r"\a" * 500 + r"}$\a$"
    assert len(split_statement(text, latex=True).story) < 200_000


PIECES = [*"\\{}%#\n-`x$&[]", "section*", "begin", "end", "Input", "{itemize}", "item", "verb|"]


@given(st.lists(st.sampled_from(PIECES)), st.booleans())
def test_whatever_follows_it_the_opening_text_is_kept(pieces, latex):
    statement = split_statement("Once.\n\n" + "".join(pieces), latex=latex)
    assert statement.story.startswith("Once.")
