"""No reply chooses its outcome: whatever its code, label or output, it is judged."""

from dataclasses import replace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from refute import Attempt, Program
from refute.core.attempt import Method
from refute.core.settings import Machine
from refute.core.verdict import Outcome
from refute.languages.cpp import dialect
from refute.languages.python.build import Script
from refute.models.methods.replies import attempt_from_reply
from refute.sandbox.faults import HarnessFault, OutsideFault
from refute.storage.text import encodable
from refute.workers import evaluator as evaluator_module
from refute.workers.evaluator import Evaluator
from refute.workflows.generate import worker_jobs
from tests.support import LENIENT, QUICK, RIGHT_PY, action, attempt, prints, task

HUGE = "9" * 4400  # more digits than int() takes
MESSAGES = st.sampled_from(
    [
        f"main.cpp:{HUGE}:1: warning: x [-Wreturn-type]",
        f"main.cpp:1:{HUGE}: error: expected identifier",
        "main.cpp:0:0: warning: x [-Wreturn-type]",
        "main.cpp:99999:1: error: expected unqualified-id",
        "internal compiler error: Killed signal terminated program cc1plus",
        "No space left on device",
        "multiple definition of main",
        "ModuleNotFoundError: No module named numpy",
    ]
)
ODD_TEXT = st.sampled_from(["\0", "\ud800", "\ufeff", "\r", "\\", HUGE, "(" * 3000, "'''", "/*"])
CANNOT_START = 'const char loader[] __attribute__((section(".interp"), used)) = "/absent";'
CPP_LINES = st.one_of(
    MESSAGES.map("#error {}".format),
    MESSAGES.map('#pragma message "\\n{}"'.format),
    MESSAGES.map('asm(".print \\"{}\\"");'.format),
    st.sampled_from(["/dev/null", "/", ".", ".output"]).map('#include "{}"'.format),
    st.sampled_from([f"#line {HUGE}", "#line 2147483647\nint f() {}", CANNOT_START]),
    ODD_TEXT,
)
PYTHON_LINES = st.one_of(
    MESSAGES.map("import sys; sys.exit({!r})".format),
    st.sampled_from(
        [
            "import os\nfor n in range(3, 9):\n"
            " try: os.write(n, b'\\xff' * 99)\n except OSError: pass",
            "import os; os.closerange(0, 99)",
            "import posix; posix.kill(posix.getpid(), 15)",
            "import socket; socket.socketpair()",
            "import absent",
            "raise KeyboardInterrupt",
            "x = " + "-" * 100_000 + "1",
            "# coding: absent",
            "print(1); print(1)",
        ]
    ),
    ODD_TEXT,
)
LABELS = st.sampled_from(
    ["", "ctd", "PyPy 3", "C", "\0", "py\ud800", f"C++ (gcc {HUGE})", "3" * 9999]
)
PROGRAMS = st.one_of(
    st.builds(Program, st.lists(PYTHON_LINES, max_size=3).map("\n".join), st.just("Python 3")),
    st.builds(Program, CPP_LINES.map("{}\nint main() {{}}".format), st.just("C++ 23")),
    st.builds(Program, ODD_TEXT, LABELS),
)
TOKENS = st.sampled_from(
    [
        "1",
        "2",
        "-0",
        "+1",
        "1_0",
        "1e999",
        "nan",
        "\u0663",
        "\0",
        HUGE,
        "0" * 4400 + "1",
        f"-{HUGE}",
    ]
)
OUTPUTS = st.lists(st.tuples(TOKENS, st.sampled_from([" ", "\n", "\r\n", "\n\n"])), max_size=4).map(
    lambda pairs: "".join(token + space for token, space in pairs)
)
# Its solutions answer anything, so nothing but refute's own reading of an input can fail.
ANSWERS_ALL = {"correct_python": "print(6)", "wrong_code": "print(6 * (len(open(0).read()) == 8))"}
TASKS = [
    task(),
    task(validator=LENIENT, **ANSWERS_ALL),
    task(validator="pass", example_input=None, **ANSWERS_ALL),
    task(validator=None, spec="n: 1..9\na[n]: 0..10^9", **ANSWERS_ALL),
]


@pytest.fixture(scope="module")
def brief():
    with Evaluator(Machine(), replace(QUICK, max_rounds=3)) as evaluator:
        yield evaluator


def forging(line):
    return Program(f'asm(".print \\"{line}\\"");\nint main() {{}}', "C++ 23")


@settings(max_examples=20)
@given(PROGRAMS)
@example(forging(f"main.cpp:{HUGE}:1: warning: x [-Wreturn-type]"))
@example(Program(CANNOT_START + "int main() {}", "C++ 23"))
def test_a_hostile_program_is_judged_in_every_role(brief, program):
    sound = Program(prints("1\n1\n"), "Python 3")
    attempts = [
        Attempt(program),
        Attempt(program, Method.RANDSEARCH_ORACLE),
        Attempt(sound, Method.RANDSEARCH, program),
    ]
    for each in attempts:
        assert brief.evaluate(task(), each, 0).outcome is Outcome.MISSED
    assert worker_jobs.run_code(brief, program, None).status


@settings(max_examples=40)
@given(OUTPUTS, st.sampled_from(TASKS))
@example(f"{HUGE}\n1\n", TASKS[2])
@example(f"1\n\n{HUGE}\n", TASKS[1])
@example(f"1\n{'0' * 4400}1\n", TASKS[3])
def test_a_hostile_output_is_judged(brief, output, chosen):
    verdict = brief.evaluate(chosen, attempt(prints(output)), 0)
    assert verdict.outcome is not Outcome.UNJUDGED
    assert "cannot be read" not in verdict.info, "the last resort was needed"


@given(PROGRAMS, st.sampled_from(Method))
def test_any_reply_is_read_as_an_attempt(program, method):
    names = ("print_fail_case", "generate_tc", "solve_brute")
    reply = encodable("".join(action(name, program.code, program.lang) for name in names))
    read = Attempt.from_json(attempt_from_reply(reply, method), method)
    assert read.generator or read.error


def fail_with(error):
    def fail(*_):
        raise error

    return fail


def test_an_unforeseen_error_on_an_attempts_source_is_its_miss(evaluator, monkeypatch):
    monkeypatch.setattr(dialect, "seeded_cycle_counter", fail_with(RecursionError()))
    verdict = evaluator.evaluate(task(), attempt("int main() {}", "C++ 23"), 0)
    assert verdict.reason == "generator_failed"


def test_an_unforeseen_error_on_an_attempts_output_is_its_miss(evaluator, monkeypatch):
    monkeypatch.setattr(evaluator_module, "judge_input", fail_with(OverflowError()))
    assert evaluator.evaluate(task(), attempt("print(1)"), 0).reason == "generator_failed"


@pytest.mark.parametrize("method", [Method.STANDARD, Method.RANDSEARCH_ORACLE])
@pytest.mark.parametrize(
    ("fault", "strikes_all", "reason"),
    [
        (HarnessFault, False, "generator_failed"),
        (HarnessFault, True, "harness_error"),
        (OutsideFault, False, "harness_error"),
    ],
)
def test_a_fault_is_the_attempts_only_if_it_spares_others_and_has_no_outside_cause(
    brief, monkeypatch, method, fault, strikes_all, reason
):
    chosen, prepare = task(wrong_code=RIGHT_PY), Script.prepare
    brief.prepared(chosen)

    def faulty(build, *arguments):
        if strikes_all or build.role.of_attempt:
            raise fault("it does not start")
        return prepare(build, *arguments)

    monkeypatch.setattr(Script, "prepare", faulty)
    assert brief.evaluate(chosen, attempt("print(1)", method=method), 0).reason == reason
