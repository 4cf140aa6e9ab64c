"""Notices that a problem allows several right answers, which only a checker can tell apart."""

import re

_PRINT = r"\b(?:print|output|give)\b"
# "In any case" and "any of the forms yes, Yes and YES" leave the answer unique.
_SEVERAL_ANSWERS = re.compile(
    rf"(?i)\bif (?:there (?:are|is|exists?) )?(?:multiple|several|many|more than one)\b"
    rf"[^.]{{0,150}}?\b(?:any|either)\b(?! (?:letter )?case)"
    rf"|{_PRINT} any (?:one )?(?:of them|such|valid|possible|optimal|solution|answer)"
    rf"|{_PRINT}[^.]{{0,80}}\bin (?:any|arbitrary) order"
    r"|\bany (?:valid |correct |such |optimal )?(?:solution|answer|one|of them)"
    r" (?:will be|is) accepted"
)
_NO_ANSWER = re.compile(r"-1|no|impossible|none|no solution", re.IGNORECASE)


def allows_several_answers(statement: str) -> str | None:
    """The statement's words that say so."""
    said = _SEVERAL_ANSWERS.search(" ".join(statement.split()))
    return said[0] if said else None


def disagree_on_existence(expected: str, actual: str) -> bool:
    """Whether one output says more often that there is no answer, so not both can be right."""
    refusals = [
        sum(bool(_NO_ANSWER.fullmatch(line.strip())) for line in text.splitlines())
        for text in (expected, actual)
    ]
    return refusals[0] != refusals[1]
