"""Only judge/judge.py may build a verdict that refutes."""

import ast
from pathlib import Path

import refute
from refute.core.finding import Finding
from refute.core.verdict import Outcome, Reason
from refute.judge.judge import judge_input
from tests.support import HARMLESS, OVERFLOW, task

SOURCE = Path(refute.__file__).parent
REFUTING = {reason.name for reason in Reason if reason.outcome is Outcome.REFUTED}


def can_refute(source):
    """Whether it builds verdicts, and uses a refuting reason other than to compare or look up."""
    nodes = list(ast.walk(ast.parse(source)))
    calls = [(ast.unparse(node.func), node) for node in nodes if isinstance(node, ast.Call)]
    builds = any(
        name in ("Verdict", "Unjudged")
        or (name == "replace" and any(word.arg == "reason" for word in call.keywords))
        for name, call in calls
    )
    harmless = [node for node in nodes if isinstance(node, ast.Compare)]
    harmless += [key for node in nodes if isinstance(node, ast.Dict) for key in node.keys if key]
    harmless += [call for name, call in calls if name == "Finding"]
    uses = set(nodes).difference(*map(ast.walk, harmless))
    return builds and any(
        ast.unparse(node).removeprefix("Reason.") in REFUTING
        for node in uses
        if isinstance(node, ast.Attribute)
    )


def test_no_other_module_builds_a_refuting_verdict():
    found = [path for path in SOURCE.rglob("*.py") if can_refute(path.read_bytes())]
    assert found == [SOURCE / "judge" / "judge.py"]


def test_the_search_for_such_modules_sees_a_reason_that_is_held_in_a_variable():
    assert can_refute("reason = Reason.WRONG_ANSWER if ok else Reason.CRASH\nVerdict(reason)")


def test_a_finding_cannot_be_scored_or_stored():
    finding = Finding(Reason.CRASH, "", HARMLESS)
    assert not any(hasattr(finding, name) for name in ("success", "outcome", "to_json"))


def test_a_known_answer_takes_the_place_of_the_reference(evaluator):
    prepared = evaluator.prepared(task())
    assert judge_input(prepared, HARMLESS.encode(), b"4\n").reason == "wrong_answer"
    assert judge_input(prepared, OVERFLOW.encode(), b"852516352\n").reason == "agree"
    assert judge_input(prepared, b"1\n-1\n", b"4\n").reason == "invalid_input"
