"""The program inside a `<code>` tag, freed from fences, CDATA, entities and a left margin."""

import html
import re

from refute.core.program import Program
from refute.storage.text import encodable

CDATA_OPEN, CDATA_CLOSE = "<![CDATA[", "]]>"

_PYTHON = "Python 3"
_CPP = "C++ 23"
_ENTITY = "&(?:lt|gt|amp|quot|apos|#39|#x27);"
# Strings and comments. A string that is never closed still matches. Otherwise each later quote
# would scan it again.
_SHORT_STRINGS = r""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
_PYTHON_NON_CODE = (
    r'"""(?:[^"\\]|\\.|"(?!""))*+(?:""")?|'
    r"'''(?:[^'\\]|\\.|'(?!''))*+(?:''')?|"
    rf"(?<!&)#[^\n]*|{_SHORT_STRINGS}"
)
_CPP_NON_CODE = (
    r'R"([^\s()\\]{0,16})\(.*?(?:\)\1"|\Z)|//[^\n]*|/\*.*?(?:\*/|\Z)|'
    rf"(?<![0-9])(?:{_SHORT_STRINGS})"
)
_LOOKS_LIKE_CPP = r"(?m)^[ \t]*+(?:#include ?[<\"&]|using namespace |(?:int|signed) main ?\()"
_OPENING_FENCE = r"\s*+(`{3,}+|~{3,}+(?=[\w+ ]*+\n))(?:[ \t]*+([\w+#. -]{0,20})\n)?"
# What stands for the program where a reply only quotes the format.
_PLACEHOLDER = (
    r"(?i)[\s.…`]*+|[\[({<][a-z][\w ,.'-]{0,120}[\])}>]|(?:#|//)? ?(?:\.\.\.|…)? ?"
    r"(?:(?:your|the|my|python) ){0,2}(?:code|program)(?: goes)?(?: here)? ?(?:\.\.\.|…)?"
)


def read_program(body: str, label: str) -> Program | None:
    """None if the tag holds no program. Without a `label`, the fence or the code decides."""
    body, outer_label = _without_fence(body)
    body, inner_label = _without_fence(_without_cdata(body))
    if re.fullmatch(_PLACEHOLDER, body.strip()):
        return None
    # A label with a bar is the format's list of choices, copied whole.
    label = "" if "|" in label else label.strip(" \t\n[]`*\"'.…")
    lang = label or _fence_label(outer_label or inner_label) or _guess_language(body)
    python = re.match(r"(?i)c?py", lang) is not None
    body = _unescaped(body, _PYTHON_NON_CODE if python else _CPP_NON_CODE)
    code = _dedented(body) if python else body
    return Program(encodable(re.sub(r"\A\s*\n", "", code).rstrip()), encodable(lang))


def fenced_program(text: str) -> Program | None:
    """The longest block of a Markdown text whose fence names Python or C++."""
    from markdown_it import MarkdownIt  # It is slow to load, and rewards never need it.

    fences = (each for each in MarkdownIt().parse(text) if _fence_label(each.info.strip()))
    block = max(fences, key=lambda each: len(each.content), default=None)
    return read_program(block.content, _fence_label(block.info.strip())) if block else None


def _fence_label(text: str) -> str:
    if re.fullmatch(r"(?i)py(?:thon)?3?", text):
        return _PYTHON
    return _CPP if text.lower() in ("cpp", "c++", "cxx", "cc") else ""


def _guess_language(code: str) -> str:
    bare = re.sub(f"(?s){_PYTHON_NON_CODE}", _blank_string, code)
    return _CPP if re.search(_LOOKS_LIKE_CPP, bare) else _PYTHON


def _blank_string(text: re.Match[str]) -> str:
    return text[0] if text[0].startswith("#include") else " "


def _without_cdata(body: str) -> str:
    before, opener, rest = body.partition(CDATA_OPEN)
    if not opener or before.strip():
        return body
    return rest.rstrip().removesuffix(CDATA_CLOSE).replace(CDATA_CLOSE + CDATA_OPEN, "")


def _without_fence(body: str) -> tuple[str, str]:
    """The first block and its label. A later block shows what the program prints."""
    opening = re.match(_OPENING_FENCE, body)
    if not opening and (span := re.fullmatch(r"\s*+`([^`]++)`\s*+", body)):
        return span[1], ""
    if not opening:
        if body.lstrip().startswith(CDATA_OPEN) or (end := _find(r"^[ \t]*+```", body)) is None:
            return body, ""
        # No program ends in a colon, so such a line introduces the block.
        above, _, last = body[:end].rstrip().rpartition("\n")
        code = above if last.rstrip("*").endswith(":") else body[:end]
        return (code, "") if code.strip() else _without_fence(body[end:])
    fence, label = opening[1], (opening[2] or "").strip()
    rest = body[opening.end() - (opening[2] is not None) :].rstrip()
    mark = fence[0]
    end = _find(rf"(?<!{mark}){mark}{{3,}}+[ \t]*+$", rest)
    if end is None:  # an unclosed string or a comment may hide it
        return (rest.rstrip(mark) if rest.endswith(fence) else rest), label
    return rest[:end], label


def _find(pattern: str, code: str) -> int | None:
    """Where the pattern first matches outside the code's strings and comments."""
    non_code = _CPP_NON_CODE if _guess_language(code) == _CPP else _PYTHON_NON_CODE
    matches = re.finditer(f"(?sm){non_code}|(?P<wanted>{pattern})", code)
    return next((each.start() for each in matches if each["wanted"]), None)


def _unescaped(code: str, text_pattern: str) -> str:
    """Decode entities only if all the code is escaped, and one cannot be valid syntax."""
    if "&" not in code or re.search("[<&]", re.sub(_ENTITY, "", code)):
        return code
    bare = re.sub(f"(?s){text_pattern}", " ", code)
    # `mask&lt;` is sound code where `lt` is a variable.
    names = set(re.findall(r"\w+", re.sub(_ENTITY, " ", bare)))
    if all(entity[1:-1] in names for entity in re.findall(_ENTITY, bare)):
        return code
    return html.unescape(code)


def _dedented(code: str) -> str:
    """Take off the margin that all of a Python program's statements share.

    If the lines inside its strings all have that margin too, the block was shifted as a whole and
    they lose it. Otherwise the strings were written as they are meant, and stay.
    """
    lines = code.split("\n")
    # Spaces between the tag and code on the same line are no indentation.
    if not _share_margin(lines, _indent(lines[0])):
        lines[0] = lines[0].lstrip()
    in_string, continued = _continuations("\n".join(lines))
    statements = [
        line
        for number, line in enumerate(lines)
        if number not in continued and line.strip() and not line.lstrip().startswith("#")
    ]
    if len(statements) > 1 and 1 not in continued and _opens_no_block(lines[0]):
        # Code that begins beside its tag has no margin on that line.
        del statements[0]
    margin = _indent(statements[0]) if statements else ""
    if not margin or not _share_margin(statements, margin):
        return "\n".join(lines)
    shifted = _share_margin([lines[number] for number in in_string], margin)
    return "\n".join(
        line.removeprefix(margin) if shifted or number not in in_string else line
        for number, line in enumerate(lines)
    )


def _opens_no_block(line: str) -> bool:
    statement = re.sub(_PYTHON_NON_CODE, lambda text: "" if text[0][0] == "#" else "_", line)
    return statement.rstrip()[-1:] not in ("", ":") and not _indent(statement)


def _share_margin(lines: list[str], margin: str) -> bool:
    return all(line.startswith(margin) or not line.strip() for line in lines)


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def _continuations(code: str) -> tuple[set[int], set[int]]:
    """The lines that begin inside a string, and all lines that begin inside a statement."""
    in_string: set[int] = set()
    continued: set[int] = set()
    line = depth = 0
    for token in re.findall(rf"(?s){_PYTHON_NON_CODE}|\\?\n|[][(){{}}]", code):
        if token in ("\n", "\\\n"):
            line += 1
            if depth or token != "\n":
                continued.add(line)
        elif token in "([{":
            depth += 1
        elif token in ")]}":
            depth = max(0, depth - 1)
        elif breaks := token.count("\n"):
            in_string.update(range(line + 1, line + breaks + 1))
            line += breaks
    return in_string, continued | in_string
