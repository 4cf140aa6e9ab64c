"""Makes the files that a command in the manual expects its reader to have."""

import json
from pathlib import Path

from refute.cli import main
from refute.cli.options import DEFAULT_TASKS
from refute.tasks.sources.files.writer import write_tasks
from tests import support
from tests.tasks.files import put
from tests.tasks.sources.test_dumps import PAIR, PROBLEM, lines

# The task of the manual's Python examples, so that all pages share its builds.
STARTER_TASK = "ring-of-lanterns"
EXAMPLE = support.row()["example_input"]
ANSWER = support.row()["example_output"]
_VALIDATOR_CPP = """#include <cstdio>
int main() {
    long long n, x;
    if (scanf("%lld", &n) != 1 || n < 1) return 1;
    while (n--) if (scanf("%lld", &x) != 1 || x < 0 || x > 1000000000) return 1;
    return scanf("%lld", &x) != EOF;
}"""
_GENERATOR_CPP = f"#include <cstdio>\nint main() {{ printf({json.dumps(support.OVERFLOW)}); }}"
# By the flag that names the file: in Python, and in C++.
_PROGRAMS = {
    "solution": (support.WRONG_PY, support.cpp("int")),
    "reference": (support.RIGHT_PY, support.cpp()),
    "validator": (support.STRICT, _VALIDATOR_CPP),
    "generator": (support.prints(support.OVERFLOW), _GENERATOR_CPP),
}
_PACKAGE = {
    "problem.yaml": "name: Sum\n",
    "problem_statement/problem.en.md": "Add the numbers.\n",
    "data/sample/1.in": EXAMPLE,
    "data/sample/1.ans": ANSWER,
    "data/secret/1.in": support.OVERFLOW,
    "data/secret/1.ans": "3000000000\n",
    "input_validators/check.py": f"{support.STRICT}sys.exit(42)\n",
    "submissions/accepted/right.py": support.RIGHT_PY,
    "submissions/accepted/other.py": f"{support.RIGHT_PY}  # a second opinion",
    "submissions/time_limit_exceeded/slow.py": support.RIGHT_PY,
    "submissions/wrong_answer/narrow.py": support.WRONG_PY,
}


def _contest():
    """A folder with one package."""
    task_source("contest")
    return "contest"


def fill_in(words):
    """Puts a stand-in in the place of each placeholder, such as `FOLDER...`."""
    folders = dict.fromkeys(("FOLDER", "CONTEST", "TASKS", "SOURCE"), _contest)
    values = {"PACKAGE": "problems/sum", "PROBLEM": "sum", "FILE": "file", "NAME": "zero_shot"}
    bare = (word.removesuffix("...") for word in words)
    return [folders[word]() if word in folders else values.get(word, word) for word in bare]


def provide(command, flags):
    """Into the working folder. What an earlier command wrote there is kept."""
    for role, (python, cpp) in _PROGRAMS.items():
        if path := flags.get(role):
            _write(path, python if path.suffix == ".py" else cpp)
    for path in [*(flags.get("example") or ()), *(flags.get("check") or ())]:
        _write(path, EXAMPLE)
    texts = {"statement": support.STATEMENT, "spec": support.SPEC, "file": support.SPEC}
    for role, text in texts.items():
        if path := flags.get(role):
            _write(path, text)
    if (package := flags.get("package")) and not package.exists():
        put(package, _PACKAGE)
    if submissions := flags.get("submissions"):
        put(Path(flags["tasks"]), {"problems.jsonl": lines([PROBLEM])})
        put(Path(submissions[0]), {"submissions.jsonl": lines(PAIR)})
    source = flags.get("tasks") or "starter"
    name = task_source(source, flags.get("only") or flags.get("ids"))
    if path := flags.get("suites"):
        _write(path, json.dumps({"problem": name, "inputs": ["1\n1\n7\n"], "outputs": ["7\n"]}))
    if command == "eval":
        _predictions(flags["pred_path"], name)
    for path in flags.get("results") or ():
        if not path.exists():
            predictions = path.with_suffix(".predictions")
            _predictions(predictions, name)
            judging = ["--pred_path", predictions, "--tasks", source, "--output_path", path]
            assert main(["eval", *map(str, judging)]) == 0


def task_source(source, only=None):
    """Returns the id of a task in it."""
    if source == "starter":
        return only[0] if only else STARTER_TASK
    if source == DEFAULT_TASKS:
        return "sum"
    path, name = Path(source), only[0] if only else "sum"
    if path.suffix in (".json", ".jsonl", ".parquet"):
        if not path.exists():
            write_tasks([support.task(problem_id=name, date="2025-06-30")], path)
        return name
    name = name.partition("/")[0]
    if not path.exists():
        put(path / name, _PACKAGE)
    return f"{name}/narrow.py"


def _predictions(path, name):
    attempt = support.prints("1\n1\n7\n")
    _write(path, json.dumps([support.prediction(attempt, problem_id=name)]))


def _write(path, text):
    if not path.exists():
        put(Path(), {path: text})
