"""What an audit reads of a package: the problem, every solution and the tests."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import starmap

from refute.core.program import Program
from refute.core.task import Example, Task
from refute.languages.registry import solution_languages
from refute.tasks import Skipped
from refute.tasks.sources.packages.expectation import Expectation
from refute.tasks.sources.packages.problem import Arguments, Reader
from refute.tasks.sources.packages.tree import Tree, Unusable
from refute.tasks.stored_tests import StoredTest


class Expected(StrEnum):
    """What the package says of a solution, by the name of its folder in the Kattis format."""

    ACCEPTED = "accepted"
    WRONG_ANSWER = "wrong_answer"
    RUN_TIME_ERROR = "run_time_error"
    TIME_LIMIT_EXCEEDED = "time_limit_exceeded"
    BRUTE_FORCE = "brute_force"
    REJECTED = "rejected"
    PARTIALLY_ACCEPTED = "partially_accepted"

    @property
    def has_own_limits(self) -> bool:
        """Whether the package's limits apply. The others must not fail for a slow machine."""
        return self not in (Expected.ACCEPTED, Expected.WRONG_ANSWER)

    @property
    def is_slow(self) -> bool:
        return self in (Expected.TIME_LIMIT_EXCEEDED, Expected.BRUTE_FORCE)


@dataclass(frozen=True)
class Solution:
    """One that `may_be_late` is allowed to fail for time, whichever folder it lies in."""

    name: str
    expected: Expected
    program: Program
    may_be_late: bool

    @property
    def has_own_limits(self) -> bool:
        return self.expected.has_own_limits or (self.may_be_late and not self.is_accepted)

    @property
    def is_accepted(self) -> bool:
        return self.expected is Expected.ACCEPTED


@dataclass(frozen=True)
class Package:
    """The accepted `solutions` come first, the best reference in front. `problem` has none.

    `expectations` are by solution. `validator_arguments` are by test, where test groups differ.
    """

    title: str
    problem: Task
    solutions: tuple[Solution, ...]
    left_out: tuple[Skipped, ...]
    tests: tuple[StoredTest, ...]
    expectations: Mapping[str, list[Expectation]]
    validator_arguments: Mapping[str, Arguments]


def read_package(name: str, reader: Reader, time_limit: float | None) -> Package:
    """`time_limit` is in seconds, and takes the place of the package's.

    Raises Unusable or InputError.
    """
    shared = reader.shared_part(name)
    problem = replace(shared, row={})
    if time_limit:
        problem = replace(problem, time_limit_ms=1000 * time_limit)
    solutions, left_out = [], [Skipped("a validator", why) for why in problem.missing_validators]
    expectations = {}
    for expected in Expected:
        for file, read in reader.solutions(expected).items():
            try:
                program = read()
                rules = reader.expectations(expected, file, program)
                may_be_late = all("TLE" in rule.permitted for rule in rules)
                solution = Solution(f"{expected}/{file}", expected, program, may_be_late)
                if solution.is_accepted and reader.may_fail(file, program):
                    raise Unusable("the package allows it to fail")
                if expected.is_slow and not problem.time_limit_ms:
                    raise Unusable("the package names no time limit; give --time_limit")
                expectations[solution.name] = rules
                solutions.append(solution)
            except Unusable as error:
                left_out.append(Skipped(f"{expected}/{file}", str(error)))
    if not any(solution.is_accepted for solution in solutions):
        raise Unusable(f"no accepted solution in {solution_languages()}")
    ranks = {f"{Expected.ACCEPTED}/{file}": at for at, file in enumerate(reader.references())}
    solutions.sort(key=lambda solution: ranks.get(solution.name, len(ranks)))
    tests = _tests(reader, problem)
    return Package(
        title=str(shared.row.get("title") or name),
        problem=replace(problem, examples=_own_examples(problem, tests)),
        solutions=tuple(solutions),
        left_out=tuple(left_out),
        tests=tuple(tests),
        expectations=expectations,
        validator_arguments=reader.validator_arguments(problem),
    )


def _own_examples(problem: Task, tests: list[StoredTest]) -> tuple[Example, ...]:
    """A hunt makes new tests from these, so none may have come from outside the package."""
    samples, readable = [test for test in tests if test.sample], []
    for test in samples:
        with contextlib.suppress(Unusable):
            readable.append([(text or b"").decode(errors="replace") for text in test.read()])
    return problem.examples if len(readable) == len(samples) else tuple(starmap(Example, readable))


def _tests(reader: Reader, problem: Task) -> list[StoredTest]:
    """A Polygon package may have its samples in the statement alone."""
    # Unlike programs, tests may never link outside the package: a validator may quote them.
    tests = replace(reader, tree=Tree(reader.folder)).tests()
    if any(test.sample for test in tests):
        return tests
    # An example may also be a stored test that stands in for the samples.
    unseen = {example.input.encode().strip() for example in problem.examples}
    for test in tests:
        with contextlib.suppress(Unusable):
            unseen.discard(test.read()[0].strip())
    samples = (
        StoredTest.of_texts(f"sample {number}", example.input, example.output, sample=True)
        for number, example in enumerate(problem.examples, 1)
        if example.input.encode().strip() in unseen
    )
    return [*samples, *tests]
