"""Reads the commands and the Python that the manual shows."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

# Blocks that hold output or a file. A block in any other language must hold commands.
_DATA = {"", "text", "json", "toml", "yaml", "bibtex"}
# How a command begins where nothing else marks it: in a sentence, or in a block of data.
_COMMAND = re.compile(
    r"(refute|python3? -[mc]|\S*pytest|pip|make|inspect|dask) |benchmarks\.[a-z_]+( |$)"
)
_MODULES = {"refute": [], "refute.eval": ["eval"], "refute.generate_preds": ["generate"]}


@dataclass(frozen=True)
class Python:
    code: str


@dataclass(frozen=True)
class Command:
    """`words` end at any redirection. `is_inline` if it stands in a sentence or a table."""

    words: tuple[str, ...]
    is_inline: bool = False

    def __str__(self):
        return " ".join(self.words)


def tokens(text):
    for block in MarkdownIt().enable("table").parse(text):
        yield block
        yield from block.children or ()


def steps(text):
    """Each Python block and each Command of a page, in order."""
    for token in tokens(text):
        if token.type == "code_inline" and _COMMAND.match(token.content):
            yield from _commands(token.content, is_inline=True)
        elif token.type == "fence" and token.info == "python":
            yield Python(token.content)
        elif token.type in ("fence", "code_block"):
            lines = token.content.replace("\\\n", " ").splitlines()
            if prompted := [line[2:] for line in lines if line.startswith("$ ")]:
                lines = prompted
            elif token.info in _DATA:
                lines = filter(_COMMAND.match, lines)
            for line in lines:
                yield from _commands(line)


def our_arguments(words):
    """None if the command is another program's."""
    match words:
        case ["refute", *arguments]:
            return arguments
        case ["python" | "python3", "-m", module, *arguments] if module in _MODULES:
            return [*_MODULES[module], *arguments]
    return None


def _commands(line, is_inline=False):
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    words = ["python", "-m"] if line.startswith("benchmarks.") else []
    for word in (*lexer, ";"):
        if word not in (";", "&", "&&", "|", "||"):
            words.append(word)
        elif words:
            yield Command(tuple(words[: words.index(">") if ">" in words else None]), is_inline)
            words = []
