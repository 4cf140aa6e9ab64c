"""A report as Markdown, LaTeX, CSV or JSON. Text from users' files is escaped in each."""

import csv
import io
import json
import re
from collections.abc import Iterable
from dataclasses import asdict, astuple

from refute.report.figures import Report, remarks
from refute.report.tables import all_tables, tool_list

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# GitHub also makes links of bare addresses, and mathematics of dollars.
_MARKDOWN = re.compile(r"[\\`*<>|&~$#!]|(?<![^\W_])_|_(?![^\W_])|\](?=[(\[:])|:(?=/)|(?<=www)\.")
_LATEX = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "&%$#_{}"},
        # After the `\\` that ends a row, these would be read as its argument.
        **{mark: f"{{{mark}}}" for mark in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)
_CSV_HEADER = (
    *("run", "model", "method", "tasks", "attempts", "refuted", "unjudged"),
    *("pass_at_1_judged_only", "input_tokens", "output_tokens", "cost"),
    *("k", "value", "low", "high", "tools"),
)


def as_json(report: Report) -> str:
    return json.dumps(asdict(report), indent=1)


def as_markdown(report: Report) -> str:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(map(_markdown, cells))} |"

    parts = []
    for table in all_tables(report):
        rule = "|" + "---|" * table.labels + "--:|" * (len(table.header) - table.labels)
        grid = "\n".join([line(table.header), rule, *map(line, table.rows)])
        parts += [f"## {_markdown(table.title)}", grid, _markdown(table.caption)]
    if notes := remarks(report):
        parts += ["## Notes", "\n".join(f"- {_markdown(note)}" for note in notes)]
    return "\n\n".join(filter(None, parts))


def as_latex(report: Report) -> str:
    def line(cells: Iterable[str]) -> str:
        return " & ".join(map(_latex, cells)) + r" \\"

    lines = [r"% Needs \usepackage{booktabs}", *(f"% {_latex(n)}" for n in remarks(report))]
    for table in all_tables(report):
        columns = "l" * table.labels + "r" * (len(table.header) - table.labels)
        lines += [
            *("", r"\begin{table}[htbp]", r"\centering\small"),
            rf"\caption{{{_latex(f'{table.title}. {table.caption}')}}}",
            rf"\begin{{tabular}}{{{columns}}}",
            *(r"\toprule", line(table.header), r"\midrule", *map(line, table.rows)),
            *(r"\bottomrule", r"\end{tabular}", r"\end{table}"),
        ]
    return "\n".join(lines)


def as_csv(report: Report) -> str:
    """A row for each run and k, with scores as fractions."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(_CSV_HEADER)
    for run in report.runs:
        about = [
            *map(_spreadsheet, (run.name, run.model, run.method)),
            *(run.tasks, run.attempts, run.refuted, run.unjudged),
            run.judged_only and run.judged_only.value,
            *(astuple(run.usage)[:3] if run.usage else [None] * 3),
        ]
        scores = [(k, *astuple(estimate)) for k, estimate in run.pass_at.items()]
        tools = _spreadsheet(tool_list(run.tools))
        writer.writerows([*about, *score, tools] for score in scores or [(None,) * 4])
    return text.getvalue().rstrip("\n")


WRITERS = {"markdown": as_markdown, "latex": as_latex, "csv": as_csv, "json": as_json}


def _one_line(text: str) -> str:
    return _CONTROL.sub("\ufffd", " ".join(text.split()))


def _markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", _one_line(text))


def _latex(text: str) -> str:
    # pdfLaTeX stops at the replacement character.
    return _one_line(text).replace("\ufffd", "?").translate(_LATEX)


def _spreadsheet(text: str) -> str:
    """A spreadsheet runs a cell that begins like a formula. Some split cells at semicolons."""
    return re.sub(r"(^|;)(?=[ \"]*[=+\-@])", r"\1'", _one_line(text))
