"""An input rule is one new class: the hunt learns it, builds with it and shrinks under it."""

from dataclasses import dataclass

import pytest

from refute.inputs.rules.rule import Rule
from refute.judge.judge import judge_input
from refute.search.hunt.hunter import Hunter
from refute.search.hunt.options import HuntOptions
from tests.search.problems import INTS, problem

PALINDROME = f"""{INTS}(n,), a = rows
assert 0 < n == len(a) < 99 and 0 < min(a) <= max(a) < 999 and a == a[::-1]
"""
TASK = problem("5\n4 17 9 17 4\n", PALINDROME, "len(set(rows[1])) >= 20")
OPTIONS = HuntOptions(600, max_rounds=1000)


@pytest.fixture
def with_palindromes(monkeypatch):
    monkeypatch.setattr(Rule, "kinds", [*Rule.kinds])  # so that no other test has the rule

    @dataclass(frozen=True)
    class Palindrome(Rule):
        field: int

        @classmethod
        def candidates(cls, sample):
            return (cls(field.id) for field in sample.loose)

        def holds(self, rows):
            return rows.columns[self.field] == rows.columns[self.field][::-1]

        def impose(self, rows, rng):
            column = rows.columns[self.field]
            column[(rows.length + 1) // 2 :] = column[: rows.length // 2][::-1]

        def describe(self, names):
            return f"{names[self.field]} is a palindrome"


def test_the_hunt_misses_a_bug_behind_a_rule_that_it_does_not_know(evaluator):
    assert not Hunter(evaluator.prepared(TASK), OPTIONS).hunt().success


def test_with_the_rule_it_finds_the_bug_and_shrinks_it(evaluator, with_palindromes):
    task = evaluator.prepared(TASK)
    hunter = Hunter(task, OPTIONS)
    verdict = hunter.hunt()
    assert judge_input(task, verdict.input.encode()).success
    assert len(verdict.input.split()) <= 1 + 40
    assert "b is a palindrome" in hunter.progress.rules
