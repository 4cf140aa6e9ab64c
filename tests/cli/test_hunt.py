import json
import re
import shlex

import pytest

from tests.in_process import refute
from tests.models.scripted import ScriptedServer
from tests.support import (
    RIGHT_PY,
    STRICT,
    WRONG_PY,
    action,
    cpp,
    prediction,
    row,
    save,
    verdicts,
)

SEEDED = """
import random, sys
n = int(sys.argv[1]) % 5 + 1
print(n)
print(*[777 if sys.argv[1] == "321" else random.randint(1, 9) for _ in range(n)])
"""
SEEDED_C = """#include <stdio.h>
#include <stdlib.h>
int main(int c, char **v) { int s = atoi(v[1]); printf("1\\n%d\\n", s == 321 ? 777 : s % 500); }
"""
FILES = {
    "wrong.py": WRONG_PY,
    "right.py": RIGHT_PY,
    "check.py": STRICT,
    "lucky.py": "input(); a = list(map(int, input().split())); print(sum(a) + (777 in a))",
    "1.in": "3\n1 2 3\n",
}
WHOLE = ("--reference", "right.py", "--validator", "check.py", "--example", "1.in")


def rounds(count):
    """The time-out is out of reach, so only the count ends a hunt."""
    return "--timeout", "600", "--max_rounds", str(count)


def hunt(folder, *arguments, **files):
    for name, text in (FILES | {n.replace("_", "."): t for n, t in files.items()}).items():
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return refute(folder, "hunt", *rounds(5000), *arguments)


def test_a_counterexample_is_shown_saved_and_can_be_replayed(tmp_path):
    (tmp_path / "counterexample.in").write_text("mine")
    done = hunt(tmp_path, "wrong.py", *WHOLE, **{"1_in": "3\r\n1 2 3 ".encode("utf-16")})
    assert done.returncode == 1 and done.stdout.startswith("Counterexample")
    count, *values = map(int, (tmp_path / "counterexample-2.in").read_text().split())
    assert count == len(values) == 3 and sum(values) >= 2**31
    assert f"  {sum(values)}\n  ^^^^^^^^^^\n" in done.stdout
    assert (tmp_path / "counterexample.in").read_text() == "mine"
    again = refute(tmp_path, *shlex.split(done.stdout.splitlines()[-1])[1:])
    assert again.returncode == 1
    assert again.stdout.startswith("Counterexample: wrong.py fails the example counterexample-2.in")


def test_with_no_validator_it_stays_near_the_examples_and_says_so(tmp_path):
    flags = ("--reference", "right.py", "--example", "1.in", *rounds(300))
    assert hunt(tmp_path, "wrong.py", *flags).returncode == 0
    done = hunt(
        tmp_path, "twice.py", *flags, twice_py="input(); print(sum(set(map(int, input().split()))))"
    )
    assert done.returncode == 1 and done.stdout.startswith("Unconfirmed finding")
    assert "Validity rests on that spec alone" in done.stdout
    again = refute(tmp_path, *shlex.split(done.stdout.splitlines()[-1])[1:])
    assert again.returncode == 1 and again.stdout.startswith("Unconfirmed finding")


def test_with_no_reference_undefined_behaviour_is_a_finding(tmp_path):
    done = hunt(tmp_path, "a.cpp", *WHOLE[2:], a_cpp=cpp("int"))
    assert done.returncode == 1 and done.stdout.startswith("Unconfirmed finding")
    assert "signed integer overflow in line 7" in done.stdout and "s += x" in done.stdout
    assert len((tmp_path / "counterexample.in").read_text().split()) == 4


def test_an_example_that_fails_by_its_answer_file_is_the_find(tmp_path):
    done = hunt(tmp_path, "right.py", "--example", "1.in", **{"1_out": "7\n"})
    assert done.returncode == 1 and done.stdout.startswith("Counterexample: right.py fails")


@pytest.mark.parametrize(
    ("flags", "files", "heading"),
    [
        ((), {"a_py": "1 / 0"}, "Unconfirmed finding"),
        ((), {"a_py": "1 / 0", "1_ans": "6"}, "Counterexample"),
        ((), {"a_py": "print(1)", "1_in": "caf\xe9\n", "1_ans": "4"}, "Counterexample"),
        ((), {"a_py": "print(1)", "1_in": "2\u20092\n", "1_ans": "4"}, "Unconfirmed finding"),
        (WHOLE[:2], {"a_py": "print(1)"}, "Unconfirmed finding"),
        (WHOLE[:4], {"a_py": "print(1)"}, "Counterexample"),
    ],
)
def test_a_failed_example_is_confirmed_only_by_the_users_own_files(tmp_path, flags, files, heading):
    done = hunt(tmp_path, "a.py", "--example", "1.in", *flags, **files)
    assert done.returncode == 1 and done.stdout.startswith(f"{heading}: a.py fails the example")


def test_a_seed_and_a_count_of_rounds_give_the_same_find(tmp_path):
    shown = [hunt(tmp_path, "wrong.py", *WHOLE, "--seed", "7").stdout for _ in range(2)]
    assert shown[0].partition(" s, after ")[2] == shown[1].partition(" s, after ")[2] != ""


@pytest.mark.parametrize(("name", "code"), [("gen_py", SEEDED), ("gen_c", SEEDED_C)])
def test_the_users_generator_gets_the_seed_as_its_argument(tmp_path, name, code):
    flags = ("--reference", "right.py", "--generator", name.replace("_", "."))
    done = hunt(tmp_path, "lucky.py", *flags, **{name: code})
    assert done.returncode == 1 and (tmp_path / "counterexample.in").read_text() == "1\n777\n"


def test_finding_nothing_is_reported_with_what_was_tried(tmp_path):
    done = hunt(tmp_path, "right.py", *WHOLE, *rounds(1500))
    assert done.returncode == 0 and "does not prove" in done.stdout and "small" in done.stdout
    assert not (tmp_path / "counterexample.in").exists()


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"1_ans": "7"}, "right.py fails the example 1.in"),
        ({"right_py": "import os; print(os.urandom(8).hex())"}, "right.py changes from run to run"),
        ({"right_py": "1 / 0"}, "right.py fails the example 1.in"),
        (
            {"check_py": "raise SystemExit('too long')"},
            "check.py rejects the example 1.in: too long",
        ),
        ({"check_py": "import nothing_such"}, "check.py: The validator cannot run"),
        ({"wrong_py": "def f(:"}, "wrong.py does not build"),
        ({"wrong_py": "import nothing_such"}, "wrong.py does not build or run here"),
        ({"1_in": "3\n1 2 3\n\x1a"}, "1.in: the input holds the control character"),
        ({"1_in": ""}, "1.in: the example is empty"),
    ],
)
def test_the_file_that_is_at_fault_is_named(tmp_path, files, words):
    done = hunt(tmp_path, "wrong.py", *WHOLE, **files)
    assert done.returncode == 2 and words in done.stderr


def test_a_source_that_does_not_build_comes_with_the_compilers_message(tmp_path):
    done = hunt(tmp_path, "a.c", *WHOLE, a_c="int main() { return nothing; }")
    assert done.returncode == 2 and "a.c does not build:\na.c:1:" in done.stderr


@pytest.mark.parametrize("has_spec", [True, False])
def test_a_model_writes_what_is_missing_and_mends_it(tmp_path, has_spec):
    brutes = iter([RIGHT_PY, "print(0)"][::-1])
    wide = "```\nn: 1..1000\na[n]: 0..10^9\n```"
    specs = iter(["```\nn: 1..2\n```", *[wide if has_spec else "Sorry."] * 3])

    def answer(body):
        system = body["messages"][0]["content"]
        if "solve_brute" in system:
            return action("solve_brute", next(brutes))
        if "validate_input" in system:
            return action("validate_input", STRICT)
        if "generate_tc" in system:
            return action("generate_tc", SEEDED)
        return next(specs)

    with ScriptedServer(answer) as server:
        model = ("--statement", "s.md", "--model", "m", "--base_url", server.url)
        done = hunt(
            tmp_path, "wrong.py", "--example", "1.in", *model, s_md="Add.", **{"1_ans": "6"}
        )
    assert done.returncode == 1 and "model-written" in done.stdout
    assert (tmp_path / "model_brute_force.py").read_text().strip() == RIGHT_PY
    assert len(server.requests) == (4 if has_spec else 8) and "2**31" not in str(server.requests)
    assert (tmp_path / "model_validator.py").exists() != has_spec
    if has_spec:
        assert done.stdout.startswith("Unconfirmed finding")
        assert re.search(r"a\[n\]: 0\.\.10\^9 +# model", done.stdout)
        assert "# model" in (tmp_path / "counterexample.spec").read_text()
    else:
        assert "The model wrote no spec that passes: the reply has no spec" in done.stderr


def test_a_task_sets_hunt_gives_predictions_that_eval_confirms(tmp_path):
    judge = save(tmp_path, [], [row(), row(problem_id="right", wrong_code=RIGHT_PY)])
    (tmp_path / "preds.json").unlink()
    flags = ("--tasks", "tasks.jsonl", *rounds(2000), "--output_path", "hunt.json")
    assert refute(tmp_path, "hunt", *flags, "--pred_path", "preds.json").returncode == 0
    assert [v["reason"] for v in verdicts(tmp_path, "hunt.json")] == [
        "wrong_answer",
        "search_exhausted",
    ]
    assert "2 verdicts came from the journal" in refute(tmp_path, "hunt", *flags).stdout
    refute(tmp_path, *judge)
    assert [v["reason"] for v in verdicts(tmp_path)] == ["wrong_answer", "no_answer"]
    assert "baseline that sees the reference" in refute(tmp_path, "report", "hunt.json").stdout

    (tmp_path / "preds.json").write_text(json.dumps([prediction("print(1)")]))
    refused = refute(tmp_path, "hunt", *flags, "--pred_path", "preds.json")
    assert refused.returncode == 2 and "no hunt made" in refused.stderr


def test_eval_shrinks_a_counterexample_when_asked(tmp_path):
    judge = save(tmp_path, [prediction("print(500); print(*[10**9 - i for i in range(500)])")])
    assert refute(tmp_path, *judge, "--shrink").returncode == 0
    (verdict,) = verdicts(tmp_path)
    assert verdict["success"] and len(verdict["input"].split()) == 4


BLANK = f"input(); {RIGHT_PY}"


@pytest.mark.parametrize(
    ("code", "example", "answer"),
    [
        (BLANK, "5\n\n7 1 9 4 2\n", "23"),
        ("print(input().count(' '))", "a  b\n", "2"),
        ("print(len(input()))", "abc \n", "3"),
        ("print(*input().split(' ')[::-1])", "a\xa0b\n", "b\xa0a"),
    ],
)
def test_an_examples_spacing_is_never_the_find(tmp_path, code, example, answer):
    files = {"a_py": code, "1_in": example, "1_ans": answer}
    done = hunt(tmp_path, "a.py", "--example", "1.in", *rounds(40), **files)
    assert done.returncode == 0, done.stdout


def test_a_blank_line_that_the_programs_need_stays_in_the_find(tmp_path):
    twice = BLANK.replace("sum(map(int, input().split()))", "sum(set(map(int, input().split())))")
    flags = ("--reference", "right.py", "--example", "1.in")
    done = hunt(
        tmp_path, "a.py", *flags, a_py=twice, right_py=BLANK, **{"1_in": "5\n\n7 1 9 4 2\n"}
    )
    assert done.returncode == 1 and "Wrong answer" in done.stdout
    count, blank, values = (tmp_path / "counterexample.in").read_text().splitlines()
    assert (blank, int(count)) == ("", len(values.split())) and len(set(values.split())) < int(
        count
    )


def test_a_replay_compares_outputs_as_the_hunt_did(tmp_path):
    files = {"-a_py": "print(6.0000001)", "1_ans": "6.0", "s_md": "The error is at most 10^-9."}
    done = hunt(tmp_path, "./-a.py", "--example", "1.in", "--statement", "s.md", **files)
    replay = done.stdout.splitlines()[-1].strip()
    assert replay == "refute hunt ./-a.py --statement s.md --example 1.in"
    assert refute(tmp_path, *replay.split()[1:]).returncode == 1


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--generator", "gen.py"], "gen.py gives no text: the input is not UTF-8"),
        (["--validator", "never.py"], "no valid input to start from; give an --example"),
        (["--example", "1.in", "--output_path", "1.ans"], "a file that the hunt reads"),
    ],
)
def test_a_hunt_that_cannot_begin_says_why(tmp_path, flags, words):
    files = {"gen_py": "open(1, 'wb').write(b'1\\n\\xe9\\n')", "never_py": "exit(1)", "1_ans": "6"}
    done = hunt(tmp_path, "right.py", *flags, "--max_rounds", "1", "--timeout", "1", **files)
    assert done.returncode == 2 and words in done.stderr


def test_a_generators_odd_bytes_are_no_find(tmp_path):
    code = "import sys; open(1, 'wb').write(b'1\\n5\\n' if sys.argv[1] == '1' else b'1\\n\\xe9\\n')"
    done = hunt(tmp_path, "right.py", "--generator", "gen.py", *rounds(20), gen_py=code)
    assert done.returncode == 0


def test_an_answer_file_is_no_input_and_a_link_is_no_free_name(tmp_path):
    (tmp_path / "counterexample.in").symlink_to("elsewhere")
    done = hunt(tmp_path, "right.py", "--example", "1.ans", "1.in", **{"1_ans": "7"})
    assert done.stdout.startswith("Counterexample: right.py fails the example 1.in")
    assert "Saved as counterexample-2.in" in done.stdout and not (tmp_path / "elsewhere").exists()
