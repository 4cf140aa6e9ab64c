"""A contestant's files are taken as they are."""

import json
import shlex
import sys

import pytest

from tests.cli import test_hunt
from tests.cli.test_hunt import hunt
from tests.in_process import refute

WHOLE = (*test_hunt.WHOLE, "--no_shrink")
# With a spec, no time goes into probing a validator.
BY_SPEC = ("--reference", "right.py", "--example", "1.in", "--spec", "in.spec", "--no_shrink")
SPEC = "spec 1\nn: 1..3\na[n]: 0..9\n"
# Each is wrong only if a number is above 3 or below 0, so the example passes.
STREAMS = """#include <fstream>
#include <cstdio>
std::ifstream in("sum.in"); std::ofstream out("sum.out"), notes("debug.txt");
int main() {
    long long n, x, s = 0; in >> n; while (n--) in >> x, s += x % 4;
    puts("debug"); notes << 1; out << s;
}"""
REOPENS = """#include <stdio.h>
int main() {
    long long n, x, s = 0;
    if (!fopen("SUM.INP", "r")) return 1;
    freopen("SUM.INP", "r", stdin); freopen("result", "w", stdout);
    scanf("%lld", &n); while (n--) scanf("%lld", &x), s += x % 4;
    printf("%lld", s);
}"""
SUM = "sum(int(x) % 4 for x in open('sum.in').read().split()[1:])"
ANY_INDEX = "Print the position of a largest number. If there are several, print any of them."
FIRST = "input(); a = list(map(int, input().split())); print(a.index(max(a)))"
LAST = "input(); a = list(map(int, input().split())); print(max(zip(a, range(999)))[1])"
IS_LARGEST = "import sys; a = list(map(int, open(sys.argv[1]).read().split()))[1:]\n"
CHECKERS = {
    "testlib": "sys.exit(a[int(open(sys.argv[2]).read())] != max(a))",
    "kattis": "sys.exit(42 if a[int(input())] == max(a) else 43)",
    "assert": "assert a[int(open(sys.argv[2]).read())] == max(a)",
}


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("a.cpp", STREAMS),
        ("a.c", REOPENS),
        ("a.py", f"print('debug'); open('sum.out', 'w').write(str({SUM}))"),
        ("a.py", f"import sys; sys.stdout = open('output.txt', 'w'); print({SUM})"),
        ("a.py", f"open('unused.out', 'w'); print({SUM})"),
        ("a.py", f"print({SUM})"),
    ],
    ids=["streams", "freopen", "write", "stdout", "unused", "read"],
)
def test_a_solution_may_open_its_input_and_output_by_name(tmp_path, name, code):
    done = hunt(tmp_path, name, *BY_SPEC, "--json", in_spec=SPEC, **{name: code})
    shown = json.loads(done.stdout)
    assert (done.returncode, shown["outcome"]) == (1, "counterexample")
    assert int(shown["actual"]) % 4 == int(shown["expected"]) % 4 and shown["rounds"] > 1
    assert shown["input"] == (tmp_path / shown["input_path"]).read_text()


def test_a_solution_with_named_files_is_still_checked_for_undefined_behaviour(tmp_path):
    code = REOPENS.replace("s += x % 4", "s += (int)x * 1000000000")
    done = hunt(tmp_path, "a.c", *BY_SPEC, a_c=code, in_spec=SPEC)
    assert "Hint: signed integer overflow in line 6" in done.stdout


def test_headers_come_from_a_library_and_a_parent_folder(tmp_path):
    for folder in ("p", "lib/kit"):
        (tmp_path / folder).mkdir(parents=True)
    files = {
        "p/a.c": '#include <kit/all>\n#include "../two.c"\nint main() { printf("%d", two()); }',
        "lib/kit/all": "#include <kit/io.h>",
        "lib/kit/io.h": "#include <stdio.h>",
        "two.c": "int two(void) { return 2; }",
        "1.ans": "6",
    }
    done = hunt(tmp_path, "p/a.c", "--include", "lib", "--example", "1.in", **files)
    assert done.returncode == 1 and "Actual (p/a.c)\n  2\n" in done.stdout
    assert done.stdout.endswith("refute hunt p/a.c --include lib --example 1.in\n")


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("gen.py", "import sys; print(sys.argv[1], 7 * int(sys.argv[2][2:]) % 800, sep='\\n')"),
        (
            "gen.c",
            "#include <stdio.h>\n#include <stdlib.h>\nint main(int c, char **v) {"
            'printf("%s\\n%d\\n", v[1], 7 * atoi(v[2] + 2) % 800); }',
        ),
    ],
    ids=["python", "c"],
)
def test_a_generator_gets_its_arguments_with_each_seed(tmp_path, name, code):
    flags = ("--reference", "right.py", "--generator", name, "--generator_args", "1 's={seed}'")
    done = hunt(tmp_path, "lucky.py", *flags, "--no_shrink", "--json", **{name: code})
    assert json.loads(done.stdout)["input"] == "1\n777\n"


def test_a_derived_spec_is_saved_under_a_free_name_and_then_confirms_the_find(tmp_path):
    (tmp_path / "found.spec").write_text("mine")
    flags = ("a.py", "--reference", "right.py", "--example", "1.in", "--no_shrink", "--json")
    done = hunt(tmp_path, *flags, "--output_path", "found.in", a_py="print(6)")
    shown = json.loads(done.stdout)
    assert (shown["outcome"], shown["spec_path"]) == ("finding", "found-2.spec")
    assert shown["spec"] == (tmp_path / "found-2.spec").read_text() and shown["guesses"]
    shown = json.loads(hunt(tmp_path, *flags, "--spec", "found-2.spec").stdout)
    assert (shown["outcome"], shown["spec"], shown["guesses"]) == ("counterexample", None, [])


def test_a_checker_that_fails_on_an_output_is_reported(tmp_path):
    files = {"a_py": "input(); print(6 if input() == '1 2 3' else 'x')"}
    files["c_py"] = "import sys; assert int(open(sys.argv[2]).read())"
    flags = ("a.py", *BY_SPEC, "--checker", "c.py", "--max_rounds", "5")
    done = hunt(tmp_path, *flags, in_spec=SPEC, **files)
    assert done.returncode == 0 and "c.py failed on some outputs" in done.stderr


@pytest.mark.parametrize("kind", CHECKERS)
def test_a_checker_accepts_other_answers_and_rejects_wrong_ones(tmp_path, kind):
    files = {"right_py": FIRST, "Judge_py": IS_LARGEST + CHECKERS[kind], "1_in": "2\n3 3\n"}
    flags = ("a.py", *WHOLE, "--example", "2.in", "--checker", "Judge.py")
    done = hunt(tmp_path, *flags, a_py="print(1)", **files, **{"2_in": "2\n3 2\n"})
    assert done.stdout.startswith("Counterexample: a.py fails the example 2.in")
    assert done.returncode == 1 and "Wrong answer at the checker" in done.stdout
    assert "--checker Judge.py" in done.stdout


def test_with_several_answers_and_no_checker_nobody_is_accused(tmp_path):
    flags = ("a.py", *BY_SPEC, "--statement", "s.txt")
    files = {"right_py": FIRST, "a_py": LAST, "s_txt": ANY_INDEX, "1_in": "2\n3 3\n"}
    files["in_spec"] = SPEC
    done = hunt(tmp_path, *flags, **files)
    assert (done.returncode, done.stdout) == (2, "") and "Give --checker FILE" in done.stderr
    assert [path.name for path in tmp_path.glob("[cd]*.in")] == ["difference.in"]
    assert hunt(tmp_path, *flags, "--checker", "FAIR", **files).returncode == 1
    assert hunt(tmp_path, *flags, **files | {"a_py": "print(-1)"}).returncode == 1


def test_a_reference_with_another_answer_to_an_example_suggests_a_checker(tmp_path):
    done = hunt(tmp_path, "wrong.py", *WHOLE, **{"1_ans": "7"})
    assert done.returncode == 2 and "several right answers, give --checker" in done.stderr


def test_examples_come_from_the_page_and_can_be_replayed(tmp_path):
    page = "Add.\nInput\nNumbers.\nOutput\nA sum.\nExample\nInputCopy\n2\n1 2\nOutputCopy\n4\n"
    done = hunt(tmp_path, "right.py", "--statement", "page.txt", page_txt=page)
    again = refute(tmp_path, *shlex.split(done.stdout.splitlines()[-1])[1:])
    heading = "Counterexample: right.py fails the example page.txt#1"
    assert done.stdout.startswith(heading) and again.stdout.startswith(heading)


@pytest.mark.parametrize(
    ("flag", "value", "code", "reason"),
    [
        ("--time_limit", "0.1", "import time\nwhile time.process_time() < 1: pass", "time_limit"),
        ("--memory_limit", "64", "import time; a = b'1' * 10**8; time.sleep(1)", "memory_limit"),
    ],
    ids=["time", "memory"],
)
def test_the_solution_is_held_to_the_given_limits(tmp_path, flag, value, code, reason):
    done = hunt(tmp_path, "a.py", *WHOLE, flag, value, "--json", a_py=f"{code}\nprint(6)")
    assert (done.returncode, json.loads(done.stdout)["reason"]) == (1, reason)


def test_numpy_comes_from_the_named_interpreter(tmp_path):
    pytest.importorskip("numpy")
    code = "import numpy as np; input(); print(np.array(input().split(), int).clip(0, 3).sum())"
    done = hunt(tmp_path, "a.py", *BY_SPEC, "--python", sys.executable, in_spec=SPEC, a_py=code)
    assert done.returncode == 1 and "Wrong answer" in done.stdout


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--checker", "fare"], "fair, exact or a file, and there is no fare"),
        (["--checker", "yes.py"], "yes.py accepts any output"),
        (["--checker", "no.py"], "no.py does not accept a right answer"),
        (["--include", "1.in"], "--include: 1.in is not a folder"),
        (["--generator_args", "{seed}"], "needs a --generator"),
        (["--generator", "no.py", "--generator_args", "'"], "no closing quotation"),
        (["--generator", "no.py", "--generator_args", "n {seed}"], "with the arguments n 1 it"),
        (["--memory_limit", "0.25"], "--memory_limit is in megabytes"),
        (["--time_limit", "1e30"], "--time_limit must be at most 3,600"),
    ],
)
def test_a_bad_flag_is_explained(tmp_path, flags, words):
    done = hunt(tmp_path, "right.py", *WHOLE, *flags, yes_py="print('WA')", no_py="exit(1)")
    assert done.returncode == 2 and words in done.stderr
