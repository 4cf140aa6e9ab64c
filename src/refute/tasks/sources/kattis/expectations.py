"""What a package expects of a solution, and how far it trusts it."""

import contextlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import islice
from typing import Any

from refute.core.program import Program
from refute.tasks.sources.kattis.groups import PLAN
from refute.tasks.sources.kattis.package import Package, mapping, parse_yaml, scalar, words
from refute.tasks.sources.packages.expectation import FOLDER_RULES, VERDICTS, Expectation
from refute.tasks.sources.packages.tree import Unusable

_FILE = "submissions/submissions.yaml"
# BAPCtools names the solution that writes the answers in its plan.
_ANSWER_WRITER = re.compile(r"^solution:[ \t'\"]*/submissions/accepted/([^\s'\"/]+)", re.MULTILINE)
_OWN_NAMES = ("sol", "solution", "jury", "judge", "author", "model")
_BRACES = re.compile(r"\{([^{}]*)\}")
# Brace expansion is exponential, and recursive in the length of the pattern.
_MAX_PATTERNS = 1000
_MAX_PATTERN_CHARACTERS = 500
# The legacy format lets these folders fail in further ways.
_LEGACY_RULES = FOLDER_RULES | {
    "time_limit_exceeded": Expectation.of("AC WA TLE", "TLE"),
    "run_time_error": Expectation.of(required="RTE"),
}
# With this comment, a solution for DOMjudge lists its verdicts itself, in several spellings.
_OWN_LIST = re.compile(r"@EXPECTED_RESULTS@:(.*)")
_LISTED = {
    "AC": re.compile("ACCEPTED|CORRECT"),
    "WA": re.compile("WRONG|OUTPUT"),
    "TLE": re.compile("TIME.?LIMIT"),
    "RTE": re.compile("ERROR"),
}


def expectations(
    package: Package, verdict: str, name: str, program: Program, tests: Sequence[str]
) -> list[Expectation]:
    """The folder's rule, and each that submissions.yaml adds for all `tests` or for some."""
    is_legacy = scalar(package.config.get("problem_format_version") or "legacy").startswith(
        "legacy"
    )
    default = (_LEGACY_RULES if is_legacy else FOLDER_RULES).get(verdict, Expectation.of())
    if own := _OWN_LIST.search("\n".join((program.code, *dict(program.files).values()))):
        listed = " ".join(word for word, form in _LISTED.items() if form.search(own[1].upper()))
        default = Expectation.of(f"AC {listed}", listed) if listed else default
    added = []
    for key, rule in _rules(package, name, verdict):
        if key == verdict:
            default = _changed(default, rule)
        else:
            added.append(_changed(Expectation.of(), rule))
        for place, part in rule.items():
            if mapping(part).keys() & {"permitted", "required"}:
                names = frozenset(test for test in tests if _covers(str(place), test))
                added.append(
                    replace(_changed(Expectation.of(), part), tests=names, place=str(place))
                )
    return [default, *added]


def _changed(old: Expectation, rule: Mapping[str, Any]) -> Expectation:
    permitted, required = (
        frozenset(words(rule.get(key), key)).intersection(VERDICTS)
        for key in ("permitted", "required")
    )
    return Expectation(permitted or old.permitted, required or old.required)


def _covers(pattern: str, test: str) -> bool:
    """Whether the pattern matches the test or a group above it. A wildcard matches no slash."""
    parts = test.split("/")
    forms = (each.strip("/").split("/") for each in _patterns(pattern))
    return any(len(form) <= len(parts) and all(map(fnmatchcase, parts, form)) for form in forms)


def may_fail(package: Package, name: str) -> bool:
    """Whether the solution of this name in accepted/ is allowed another verdict than AC."""
    for key, rule in _rules(package, name):
        # Only the folder's own rule replaces its default. Any other rule adds to it.
        keys = ("required", "permitted") if key == "accepted" else ("required",)
        if any(set(words(rule.get(each), each)) - {"AC"} for each in keys):
            return True
    return False


def trust_rank(package: Package, name: str) -> int:
    """Lowest for the setters' own solution. Others may pass only because the tests are weak."""
    if "true" in (scalar(rule.get("model_solution")).lower() for _, rule in _rules(package, name)):
        return 0
    with contextlib.suppress(Unusable):  # nothing else is read from that file
        writer = _ANSWER_WRITER.search(package.optional_text(PLAN))
        if writer and writer[1] == name:
            return 1
    return 2 if name.lower().partition(".")[0] in _OWN_NAMES else 3


def entry_point(package: Package, verdict: str, name: str) -> str:
    """The main file or class that the package names for a solution, or ""."""
    named = (scalar(rule.get("entrypoint")) for _, rule in _rules(package, name, verdict))
    return next(filter(None, named), "")


def _rules(
    package: Package, name: str, verdict: str = "accepted"
) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """The rules of submissions.yaml (format 2023-07 and later) that match this solution."""
    for key, rule in parse_yaml(package.optional_text(_FILE), package.folder / _FILE).items():
        patterns = _patterns(str(key))
        if any(fnmatchcase(path, p) for p in patterns for path in (verdict, f"{verdict}/{name}")):
            yield key, mapping(rule)


def _patterns(pattern: str) -> Iterator[str]:
    return islice(_expanded(pattern[:_MAX_PATTERN_CHARACTERS]), _MAX_PATTERNS)


def _expanded(pattern: str) -> Iterator[str]:
    if not (braces := _BRACES.search(pattern)):
        yield pattern
        return
    for choice in braces[1].split(","):
        yield from _expanded(pattern[: braces.start()] + choice.strip() + pattern[braces.end() :])
