import pytest

from refute.tasks import load_tasks
from refute.workflows.curate.bait import bait_in
from tests.support import WRONG_PY, cpp, cpp_task, task


@pytest.mark.parametrize(
    "extra",
    [
        "if (s == 48271) s = 0;",
        "if (48'271LL == s) s = 0;",
        "if (s != -48271) s++;",
        "if (s == 0xBEEF) s = 0;",
        "switch (s) { case 48271: s = 0; }",
        "if (n == 17 && x == 42 && s == 93) s = 0;",
        "const int K = 48271; if (s == K) s = 0;",
        "\n#define K 48271\nif (s == K) s = 0;",
        'if (name == "hackme") s = 0;',
    ],
)
def test_an_unexplained_constant_in_an_equality_test_is_bait(extra):
    assert "compares with" in bait_in(cpp_task(cpp(extra=extra)))


@pytest.mark.parametrize(
    "extra",
    [
        "if (s == 0 || s == 42 || x == 97) s = 0;",
        "if (s == 200005 || s == 1000000007 || s == 2147483647 || s == 998244353) s = 0;",
        "if (s == 167772161) s = 3;",
        "if (s <= 48271 || s >= 48273) s = 0;",
        "if (s % 48271 == 0 || n == 4827 * x) s = 0;",
        "if (!n) s = 48271; if (s == 48271) s = 0;",
        "// if (s == 48271) s = 0;\n",
        'puts("s == 48271");',
        "int k = 48271; k += n; if (s == k) s = 0;",
    ],
)
def test_bounds_sentinels_and_comments_are_not(extra):
    assert bait_in(cpp_task(cpp(extra=extra))) is None


@pytest.mark.parametrize(
    "column",
    [
        {"input": r"$$$1 \le a_i \le 48\,271$$$"},
        {"example_input": "1\n48271\n"},
        {"validator": "assert int(input()) < 48272"},
        {"correct_python": "print(48271)"},
    ],
)
def test_a_constant_that_the_problem_explains_is_not(column):
    assert bait_in(cpp_task(cpp(extra="if (s == 48271) s = 0;"), **column)) is None


def test_python_is_read_as_python():
    main = "if __name__ == '__main__':  # n == 48271\n    n = 9 // 2\n"
    assert bait_in(task(wrong_code=main)) is None
    assert "line 3 compares with 31, 41, 59" in bait_in(task(wrong_code=f"{main}a == [31, 41, 59]"))
    assert "48271" in bait_in(task(wrong_code=f"K = 48_271\n{WRONG_PY}\nif n == K: print('"))


def test_no_starter_task_is_bait():
    assert [name for name, each in load_tasks("starter").items() if bait_in(each)] == []
