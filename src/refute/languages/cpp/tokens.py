"""Just enough of C's and C++'s lexical rules to change names and literals, and nothing else."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

_TOKEN = re.compile(
    r"""
      (?P<comment> //(?:\\\r?\n|[^\n])*+ | /\*.*?(?:\*/|\Z) )
    | (?P<include> \#[ \t]*include[ \t]*(?:<[^>\n]*>|"[^"\n]*") )
    | (?P<string>  (?:u8|[uUL])?R"(?P<fence>[^(\s]{0,16})\(.*?(?:\)(?P=fence)"|\Z)
                 | "(?:\\.|[^"\\\n])*+"? )
    | (?P<number>  \.?\d(?:[eEpP][+-]|'\w|[\w.])*+ )
    | (?P<char>    '(?:\\.|[^'\\\n])*+'? )
    | (?P<name>    [A-Za-z_$][\w$]*+ )
    | (?P<symbol>  :: | -> | \S )
    """,
    re.VERBOSE | re.DOTALL,
)


@dataclass(frozen=True)
class Token:
    """`before` holds the two tokens that precede it, and `after` the one that follows."""

    kind: str
    text: str
    start: int
    before: tuple[str, str]
    after: str


def tokens(code: str) -> Iterator[Token]:
    """Every token but the comments."""
    found = [match for match in _TOKEN.finditer(code) if match.lastgroup != "comment"]
    texts = ["", "", *(match[0] for match in found), ""]
    for i, match in enumerate(found):
        before = (texts[i], texts[i + 1])
        yield Token(match.lastgroup or "", match[0], match.start(), before, texts[i + 3])


def rewrite(code: str, change: Callable[[Token], str | None]) -> str:
    """Replace each token for which `change` gives a text."""
    parts, done = [], 0
    for token in tokens(code):
        if (text := change(token)) is not None:
            parts += [code[done : token.start], text]
            done = token.start + len(token.text)
    return "".join(parts) + code[done:]
