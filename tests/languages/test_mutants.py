import pytest

from refute import Program
from refute.languages.builds import COVERAGE_MARKER, Role
from refute.languages.mutants import HEADER, STEPS
from tests.support import LIMITS

# Each reads n values, and prints the sum of those over 5, and the largest.
C_FAMILY = """#include <stdio.h>
#define int long long
#define max(a, b) ((a) > (b) ? (a) : (b))
int a[100];
signed main() {
    int n, sum = 0, best = 0;
    scanf("%lld", &n);
    for (int i = 0; i < n; i++) {
        scanf("%lld", a + i);
        if (a[i] > 5) sum += a[i];
        else continue;
        best = max(best, a[i]);
    }
    struct { unsigned bit : 1; } none = {0}; if (none.bit > n) n++;
    printf("%lld %lld\\n", sum + none.bit, best);
}"""
PYTHON = """from __future__ import annotations
int = eval
n, *a = map(int, open(0).read().split())
total = best = 0
for x in a:
    if x > 5:
        total += x
        best = max(best, x)
match n:
    case 1000000: pass
print(total, best)"""


class Switched:
    def __init__(self, runtime, program):
        self.runtime = runtime
        build = runtime.build(program, Role.SOLUTION)
        self.build, self.mutants = build.with_mutants(runtime.toolchains)

    def run(self, number, values, steps=10**6):
        given = f"{len(values)}\n{' '.join(map(str, values))}\n".encode()
        return self.runtime.run(self.build, HEADER.pack(number, steps) + given, LIMITS)

    def differing(self, values):
        output, _, report = self.run(0, values).output.partition(COVERAGE_MARKER)
        return output, {n for n, mark in enumerate(report[STEPS.size :]) if mark}

    def outputs(self, change, values):
        numbers = (n for n, each in enumerate(self.mutants, 1) if change in each.change)
        return {self.run(number, values).output for number in numbers}


@pytest.fixture(scope="module", params=[("C", C_FAMILY), ("Python 3", PYTHON)], ids=["C", "Python"])
def switched(request, runtime):
    lang, code = request.param
    return Switched(runtime, Program(code, lang))


@pytest.mark.parametrize(
    ("change", "values", "output"),
    [
        ("equal values", [5, 6], b"11 6\n"),
        ("never true", [7], b"0 0\n"),
        ("always true", [1], b"1 1\n"),
        ("half the width", [2**31 - 1, 6], b"-2147483643 2147483647\n"),
        ("to a float", [2**24 + 1], b"16777216 16777217\n"),
        ("after round 2", [6, 7, 8], b"13 7\n"),
        ("second one", [9, 6], b"15 6\n"),
        ("left out", [6], b"0 6\n"),
    ],
)
def test_a_mutant_makes_the_mistake_that_it_names(switched, change, values, output):
    assert output in switched.outputs(change, values)


def test_a_mutant_that_is_not_noted_as_differing_gives_the_right_output(switched):
    output, differing = switched.differing([3, 9])
    others = set(range(1, len(switched.mutants) + 1)) - differing
    assert output == b"9 9\n" and differing and others
    assert {switched.run(number, [3, 9]).output for number in others} == {output}


def test_a_mutant_gives_up_after_its_steps(switched):
    assert not switched.run(1, [6] * 50, steps=10).ok


def test_a_mutant_has_the_line_of_its_place(switched):
    lines = {each.line for each in switched.mutants if "a loop" in each.change}
    assert lines in ({8}, {5})


def test_a_shorter_array_fails_only_on_an_input_that_fills_it(runtime):
    switched = Switched(runtime, Program(C_FAMILY, "C"))
    assert switched.outputs("array", [6] * 80) == {b"480 6\n"}
    assert b"" in switched.outputs("array", [6] * 95)


def test_a_line_whose_switch_does_not_compile_stays_as_it_is(runtime):
    switched = Switched(runtime, Program(C_FAMILY, "C"))
    assert 14 not in {each.line for each in switched.mutants}
    assert 15 in {each.line for each in switched.mutants}
