"""Reads a rule from the words in which `Rule.describe` writes it."""

import difflib
import json
import re
from collections.abc import Sequence
from typing import Any

from refute.inputs.rules.rule import PLACEHOLDER, Rule

_QUOTED = r'"(?:[^"\\]|\\["\\])+"'
_PATTERNS = {"": r"-?[0-9]{1,18}", "c": r'-?[0-9]{1,18}|"(?:[^"\\]|\\["\\])"', "s": _QUOTED}


def split_subject(text: str) -> tuple[list[str], str]:
    """The names that a rule's line begins with, and its phrase."""
    found = re.match(r"\w+(?: *, *\w+)*", text)
    subject = found[0] if found else ""
    return re.findall(r"\w+", subject), text[len(subject) :].strip()


def read_rule(phrase: str, fields: Sequence[int], *, takes_first: bool = False) -> Rule:
    """Raises ValueError with the cause. With `takes_first`, spare fields are ignored."""
    for kind in Rule.kinds:
        for template, fixed in kind.phrases.items():
            parts = PLACEHOLDER.split(template)
            words = [re.escape(each).replace(r"\ ", " +") for each in parts[::3]]
            slots = [
                f"(?P<{n}>{_PATTERNS[f]})" for n, f in zip(parts[1::3], parts[2::3], strict=True)
            ]
            pattern = "".join(w + s for w, s in zip(words, [*slots, ""], strict=True))
            if not (found := re.fullmatch(pattern, phrase)):
                continue
            fields = fields[: kind.arity or None] if takes_first else fields
            if len(set(fields)) != (kind.arity or len(fields)) or not fields:
                raise ValueError(f"this rule is about {kind.arity or 'several'} different values")
            given = {n: _value(found[n], f) for n, f in zip(parts[1::3], parts[2::3], strict=True)}
            subject: Sequence[Any] = fields if kind.arity else [tuple(fields)]
            return kind(*subject, **fixed, **given)
    known = [PLACEHOLDER.sub("_", each) for kind in Rule.kinds for each in kind.phrases]
    [nearest] = difflib.get_close_matches(phrase[:100], known, n=1, cutoff=0)
    raise ValueError(f"no rule says {phrase[:60]!r}; the nearest is {nearest!r}")


def _value(text: str, form: str) -> object:
    if not text.startswith('"'):
        return int(text)
    codes = list(map(ord, json.loads(text, strict=False)))
    return frozenset(codes) if form == "s" else codes[0]
