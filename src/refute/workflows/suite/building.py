"""Builds a suite for each problem of a task set, through a journal, into one file."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from refute.core.digest import digest
from refute.core.errors import InputError
from refute.core.program import Program
from refute.core.task import Task
from refute.core.verdict import cut
from refute.search.suite.options import BuiltSuite, SuiteOptions
from refute.storage.atomic import is_stream, replace_file
from refute.storage.entries import FORMAT, refuse_newer_file
from refute.storage.journal import Header, Journal, KeyedRecord, open_journal, read_journal
from refute.workers.evaluator import Evaluator
from refute.workers.finished import finished
from refute.workers.session import Session
from refute.workflows.suite.problems import merged, tasks_by_problem
from refute.workflows.suite.suite_file import DisputedInput, Suite, SuiteTest
from refute.workflows.suite.worker_jobs import build, lost

# One mistake of an accepted solution can make any number of disputes, so the shortest are kept.
_MAX_DISPUTES = 3
_MAX_DISPUTED_CHARACTERS = 10_000

_Problem = tuple[Task, dict[str, Program]]


class SuiteRecord(KeyedRecord, frozen=True):
    """A suite, in the journal beside a file of suites."""

    suite: Suite


@dataclass(frozen=True)
class Outcome:
    """What there is to tell of one problem. With a `failure` it has no suite."""

    problem: str
    tests: int = 0
    disputed: tuple[DisputedInput, ...] = ()
    notes: tuple[str, ...] = ()
    failure: str = ""


def build_suites(
    session: Session,
    tasks: Mapping[str, Task],
    output: Path,
    options: SuiteOptions,
    on_progress: Callable[[int, int], None],
    *,
    blind: bool,
    fresh: bool = False,
) -> list[Outcome]:
    """Builds the suites that the journal lacks, or with `fresh` all, and writes the file."""
    _refuse_foreign_file(output)
    problems = {n: _problem(n, each, blind=blind) for n, each in tasks_by_problem(tasks).items()}
    machine = session.call(Evaluator.describe)
    context = digest(machine["fingerprint"], session.settings, options)
    keys = {n: digest(context, task, [*known.items()]) for n, (task, known) in problems.items()}
    with open_journal(output, SuiteRecord) as journal:
        journal.begin({"suites": asdict(options), "blind": blind, "machine": machine})
        to_do = {n: each for n, each in problems.items() if fresh or not journal.get(keys[n])}
        failures, reused = dict[str, str](), len(problems) - len(to_do)
        on_progress(reused, len(problems))
        for done, (name, built) in enumerate(_build_all(session, to_do, options), reused + 1):
            if isinstance(built, str):
                failures[name] = built
            else:
                journal.add(SuiteRecord(key=keys[name], suite=_stored(name, built)))
            on_progress(done, len(problems))
        return _write(output, journal, keys, failures)


def _refuse_foreign_file(output: Path) -> None:
    """Other commands keep journals too, so it takes a build's own header to allow a rewrite."""
    refuse_newer_file(output)
    has_content = not is_stream(output) and output.is_file() and output.stat().st_size
    if has_content and not any("suites" in each.run for each in read_journal(output, Header)):
        raise InputError(f"{output}: it exists, and no build made it; name another file")


def _problem(name: str, tasks: list[Task], *, blind: bool) -> _Problem:
    """All that a worker gets. The targets are apart, and a blind build leaves them here."""
    known = {} if blind else {each.problem_id: each.target for each in tasks if each.target}
    return merged(name, tasks), known


def _build_all(
    session: Session, problems: Mapping[str, _Problem], options: SuiteOptions
) -> Iterator[tuple[str, BuiltSuite | str]]:
    """As they are done. A suite may be large, so only a few are under way at a time."""
    pool = session.pool
    calls = ((n, pool.submit(build, *each, options, if_lost=lost)) for n, each in problems.items())
    return finished(calls, pool.size)


def _stored(name: str, built: BuiltSuite) -> Suite:
    tests = [
        SuiteTest(input=each.given.decode(), output=each.answer.decode(), why=each.why)
        for each in built.tests
    ]
    disputed = [
        DisputedInput(input=cut(each.given, _MAX_DISPUTED_CHARACTERS), how=each.how)
        for each in sorted(built.disputes, key=lambda each: len(each.given))[:_MAX_DISPUTES]
    ]
    return Suite(
        refute_format=FORMAT,
        problem=name,
        tests=tuple(tests),
        disputed=tuple(disputed),
        notes=built.notes,
    )


def _write(
    output: Path, journal: Journal[SuiteRecord], keys: dict[str, str], failures: dict[str, str]
) -> list[Outcome]:
    outcomes = []
    with replace_file(output) as file:
        for name, key in keys.items():
            if name in failures or not (record := journal.get(key)):
                outcomes.append(Outcome(name, failure=failures[name]))
                continue
            suite = record.suite
            file.write(json.dumps(suite.model_dump()).encode() + b"\n")
            outcomes.append(Outcome(name, len(suite.tests), suite.disputed, suite.notes))
    return outcomes
