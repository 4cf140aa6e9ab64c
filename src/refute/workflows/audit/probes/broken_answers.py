"""Tries a custom checker on answers that are empty, cut or garbled."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from refute.core.task import CheckerProtocol, Task
from refute.core.verdict import cut
from refute.judge.custom_checker import Check, CheckerProgram
from refute.judge.unjudged import Unjudged
from refute.sandbox.run import Status
from refute.workers.evaluator import Evaluator
from refute.workflows.audit.probes.trial import CannotTry, Tests, ValidTest
from refute.workflows.audit.results import Remark, Topic

# A checker needs far less for a small test. It gets no further tries once it has hung so often.
_SECONDS = 5
_MAX_HANGS = 2
# Enough to meet each form of answer, such as "impossible", a count or a list.
_MAX_TESTS = 5
# The end of a traceback or a failed assertion.
_MAX_MESSAGE_CHARACTERS = 200
_NUMBER = re.compile(rb"(?<!\S)-?[0-9]+(?:\.[0-9]+)?(?!\S)")
_HUGE = b"9" * 30
# testlib gives points with these, which is no failure. An uncaught error in a script ends with 70.
_POINTS = re.compile(r"exited with status (?!70\b)(?:7|1[6-9]|[2-9][0-9]|[0-9]{3})\b")


@dataclass(frozen=True)
class _Change:
    """Unless it `is_surely_wrong`, the output may be another right answer to some tests.

    Such a change counts as accepted only if it is so on every test.
    """

    fault: str
    output: bytes
    is_surely_wrong: bool = False


def broken_answers(evaluator: Evaluator, task: Task, tests: Tests) -> Iterator[Remark]:
    if not task.custom_checker:
        return
    if task.interactor:
        raise CannotTry("it reads what the interactor writes, and not a solution's output")
    limits = replace(evaluator.settings.generator_limits, seconds=_SECONDS)
    checker = CheckerProgram(evaluator.runtime, task.custom_checker, limits)
    if not (answered := _answered(evaluator, task, tests, checker)):
        raise CannotTry("it accepts the answer of no small test")
    failed, hangs = dict[str, Remark](), 0
    trials = defaultdict[str, list[Remark | None]](list)
    for test, answer, best in answered:
        for change in _changes(answer):
            if change.fault in failed or hangs == _MAX_HANGS:
                continue
            remark = Remark(Topic.LAX_CHECKER, change.fault, "it is accepted", test.name)
            remark = replace(remark, given=test.given, output=change.output)
            if isinstance(check := _check(checker, test.given, answer, change.output), str):
                failed[change.fault] = replace(remark, text=check)
                hangs += Status.TIME_LIMIT.value in check or "stalled" in check
            elif not check.objection and check.scores_as(best):
                trials[change.fault].append(remark)
            elif not change.is_surely_wrong:
                trials[change.fault].append(None)
    for fault, found in trials.items():
        if found[0] and all(found) and fault not in failed:
            yield found[0]
    yield from failed.values()


def _answered(
    evaluator: Evaluator, task: Task, tests: Tests, checker: CheckerProgram
) -> list[tuple[ValidTest, bytes, Check]]:
    """Tests whose answer the checker accepts. Answers of a new form are taken first."""
    forms = defaultdict[bytes, list[tuple[ValidTest, bytes]]](list)
    for test in tests:
        answer = test.answer
        if answer is None and (run := evaluator.prepared(task).run_reference(test.given)).ok:
            answer = run.output
        if answer and answer.split():
            form = b" ".join(_NUMBER.sub(b"0", answer).split()[:2])
            forms[form].append((test, answer))
    ranked = sorted((pair for own in forms.values() for pair in enumerate(own)), key=lambda p: p[0])
    checked = (
        (test, answer, _check(checker, test.given, answer, answer))
        for _, (test, answer) in ranked[:_MAX_TESTS]
    )
    return [(t, a, c) for t, a, c in checked if isinstance(c, Check) and not c.objection]


def _check(checker: CheckerProgram, given: bytes, answer: bytes, output: bytes) -> Check | str:
    """Its verdict, or how it failed."""
    try:
        return checker.check(given, answer, output)
    except Unjudged as failure:
        how = failure.verdict.info.removeprefix("The checker ")
    if checker.checker.protocol is CheckerProtocol.TESTLIB and _POINTS.match(how):
        return Check(how)
    ending, _, message = how.partition(": ")
    last = cut(message.strip().rpartition("\n")[2], _MAX_MESSAGE_CHARACTERS)
    return f"the checker {ending}{': ' * bool(last)}{last}"


def _changes(answer: bytes) -> Iterator[_Change]:
    body = answer.rstrip()
    yield _Change("an empty output", b"")
    if len(parts := body.rsplit(None, 1)) > 1:
        yield _Change("an output without its last token", parts[0] + b"\n")
    if len(lines := body.split(b"\n")) > 2:
        yield _Change("only the first line", lines[0] + b"\n")
    yield _Change("junk after the answer", body + b"\n@junk!\n", is_surely_wrong=True)
    yield _Change("junk for the whole answer", b"@junk!\n")
    yield _Change("binary bytes", b"\xff\xfe\0\x01\n", is_surely_wrong=True)
    numbers = [*_NUMBER.finditer(body)]
    for number in numbers[:1] + numbers[1:][-1:]:
        head, rest = body[: number.start()], body[number.end() :] + b"\n"
        place = "first" if number is numbers[0] else "last"
        for name, text in (("a word", b"@junk!"), ("nan", b"nan")):
            yield _Change(f"{name} for the {place} number", head + text + rest, True)
        # A problem may well allow any large number, but hardly one of either sign.
        for text in (_HUGE, b"-" + _HUGE):
            yield _Change(f"a huge {place} number", head + text + rest)
