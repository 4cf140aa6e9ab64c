"""A statement in LaTeX or Markdown, as Markdown in the parts that a task has."""

import re
from dataclasses import dataclass

from refute.tasks.sources.packages.latex import markdown, preprocess

_TITLE = re.compile(r"\\problemname\{((?:[^{}]|\{[^{}]*\})*)\}")
_LATEX_HEADING = re.compile(
    r"\\(?:sub)?section\*?\{(?P<name>[^{}]*)\}"
    r"|\\begin\{(?P<open>Input|Output)\}|\\end\{(?:Input|Output)\}"
)
_MARKDOWN_HEADING = re.compile(
    r"^(?:```|~~~)(?s:.*?)^(?:```|~~~)|^#{1,4}[ \t]+(?P<name>.+)|^(?P<open>\w.*)\n(?:-{3,}|={3,})$",
    re.MULTILINE,
)
_INPUT = re.compile(
    r"(the )?(input|indata|inndata|inntak|indlæsning|invoer|eingabe|entrée|entrada|syöte)"
    r"( format| specification| data)?"
)
_OUTPUT = re.compile(
    r"(the )?(output|utdata|uddata|úttak|utskrift|udskrift|uitvoer|ausgabe|sortie|salida|tuloste)"
    r"( format| specification| data)?"
)
_BOUNDS = re.compile(r"constraints|limits|begränsningar|contraintes")


@dataclass(frozen=True)
class Statement:
    title: str = ""
    story: str = ""
    input_format: str = ""
    output_format: str = ""
    note: str = ""


def split_statement(text: str, *, latex: bool) -> Statement:
    title = ""
    if latex:
        text = preprocess(text)
        if named := _TITLE.search(text):
            title, text = markdown(named[1]), text.replace(named[0], "", 1)
    parts = {"story": "", "input_format": "", "output_format": "", "note": ""}
    current, start, bounds, has_format = "story", 0, "", False
    for heading in (_LATEX_HEADING if latex else _MARKDOWN_HEADING).finditer(text):
        name = (heading["name"] or heading["open"] or "").strip(" \t*#:").lower()
        if not name and not heading[0].startswith("\\end"):
            continue
        parts[current] += text[start : heading.start()]
        start = heading.end()
        if _INPUT.fullmatch(name):
            # Bounds that come first read better after the format.
            if not has_format:
                bounds, parts["input_format"], has_format = parts["input_format"], "", True
            current = "input_format"
        elif _OUTPUT.fullmatch(name):
            current = "output_format"
        elif not name:
            current = "note"
        else:
            start = heading.start()  # Its heading says what the text is, so it stays.
            minor = heading[0].startswith(("\\subsection", "###"))
            if _BOUNDS.fullmatch(name):
                current = "input_format"
            elif (parts["output_format"] or name == "sample") and not minor:
                current = "note"
    parts[current] += text[start:]
    parts["input_format"] = f"{parts['input_format'].rstrip()}\n\n{bounds}"
    written = markdown if latex else str.strip
    return Statement(title, **{name: written(part) for name, part in parts.items()})
