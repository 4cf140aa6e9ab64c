"""Tasks whose target prints True exactly when a condition on the input holds."""

from refute import Task

READ = "import sys\nrows = [line.split(' ') for line in sys.stdin.read().split('\\n')[:-1]]\n"
INTS = READ + "rows = [list(map(int, row)) for row in rows]\n"


def problem(example, validator, wrong_when, **changes):
    return Task.from_row(
        {
            "problem_id": "p",
            "example_input": example,
            "example_output": "False",
            "wrong_code": f"{READ}print({wrong_when})",
            "wrong_code_lang": "Python 3",
            "correct_python": "print(False)",
            "validator": validator,
        }
        | changes
    )
