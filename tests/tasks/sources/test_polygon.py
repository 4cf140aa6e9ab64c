import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refute.core.program import Program
from refute.core.task import CheckerProtocol, Example, Interactor
from refute.tasks import load_tasks
from tests.tasks.files import listed, put
from tests.workflows.audit.packages import read

XML = """<?xml version="1.0" encoding="utf-8"?>
<problem short-name="double" url="https://example.org/double">
<names><name language="russian" value="Два"/><name language="english" value="Double"/></names>
<judging input-file="" output-file=""><testset name="tests">
<time-limit>1500</time-limit><memory-limit>268435456</memory-limit>
<input-path-pattern>tests/%02d</input-path-pattern>
<answer-path-pattern>tests/%02d.a</answer-path-pattern>
<tests><test group="0"/><test sample="true" group="1"/></tests></testset></judging>
<assets><checker><source path="files/check.cpp" type="cpp.g++17"/></checker>
<validators><validator><source path="files/val.cpp" type="cpp.g++17"/></validator></validators>
<solutions>
<solution tag="accepted"><source path="solutions/ok.py" type="python.3"/></solution>
<solution tag="main"><source path="solutions/main.py" type="python.3"/></solution>
<solution tag="wrong-answer"><source path="solutions/wa.cpp" type="cpp.gcc13-64-winlibs-g++20"/>
</solution>
<solution tag="rejected"><source path="solutions/No.hs" type="haskell.ghc"/></solution>
<solution tag="time-limit-exceeded"><source path="solutions/ok.py" type="python.3"/></solution>
</solutions></assets></problem>"""
PROPERTIES = "statements/english/problem-properties.json"
SHOWN = {
    "legend": "Say \\t{2n}.\r\n",
    "authorName": "Ada",
    "sampleTests": [{"input": "5\r\n", "output": "10\r\n"}],
}
FILES = {
    "problem.xml": XML,
    "files/testlib.h": "// library",
    "files/check.cpp": '#include "testlib.h"',
    "files/val.cpp": '#include "testlib.h"',
    "solutions/ok.py": "print(int(input()) * 2)",
    "solutions/main.py": "print(2 * int(input()))",
    "solutions/wa.cpp": "int main() {}",
    "tests/02": "1\r\n",
    "tests/02.a": "2\r\n",
    PROPERTIES: json.dumps(SHOWN),
    "statement-sections/english/input.tex": "One $n$.",
}


def test_a_package_gives_its_wrong_solutions_with_checker_and_credit(tmp_path):
    tasks = load_tasks(put(tmp_path / "p", FILES))
    task = tasks["p/wa.cpp"]
    assert [(s.name, s.reason) for s in tasks.skipped] == [("p/No.hs", "it is in haskell.ghc")]
    assert list(tasks) == ["p/wa.cpp"]
    assert task.target == Program("int main() {}", "C++20 (GCC 13-64)")
    assert task.custom_checker.protocol is CheckerProtocol.TESTLIB
    for program in (task.custom_checker.program, task.validators[0].program):
        assert program.files == (("testlib.h", "// library"),)
    assert (task.examples, task.validator_flags) == ((Example("1\n", "2\n"),), ((),))
    assert (task.statement, task.input_format) == ("Say `2n`.", "One $n$.")
    assert (task.time_limit_ms, task.memory_limit_mb) == (1500, 256)
    columns = ("title", "authors", "source_url", "correct_name")
    assert [task.row[c] for c in columns] == [
        "Double",
        "Ada",
        "https://example.org/double",
        "main.py",
    ]


def test_a_package_without_answers_takes_the_statements_examples(tmp_path):
    tasks, _ = listed(put(tmp_path / "p", FILES | {"tests/02.a": None}))
    assert tasks["p/wa.cpp"].examples == (Example("5\n", "10\n"),)


def test_a_validator_that_asks_is_told_each_group(tmp_path):
    tasks, _ = listed(put(tmp_path / "p", FILES | {"files/val.cpp": "validator.group();"}))
    flags = [" ".join(each) for each in tasks["p/wa.cpp"].validator_flags]
    assert flags == ["--testset tests --group 1", "--testset tests --group 0"]


def test_a_checker_or_a_header_may_ask_for_the_group_but_testlib_itself_does_not(tmp_path):
    plain = FILES | {"files/testlib.h": 'strcmp("--group", argv[i])'}
    task = listed(put(tmp_path / "p", plain))[0]["p/wa.cpp"]
    assert task.validator_flags == task.custom_checker.flags == ((),)
    asking = {
        "files/val.cpp": '#include "limits.h"',
        "files/limits.h": "validator.group();",
        "files/check.cpp": "checker.group();",
    }
    task = listed(put(tmp_path / "q", plain | asking))[0]["q/wa.cpp"]
    assert task.validator_flags == task.custom_checker.flags
    assert [flags[-1] for flags in task.validator_flags] == ["1", "0"]


@pytest.mark.parametrize(("tag", "others"), [("accepted", 1), ("wrong-answer", 0)])
def test_a_solution_that_is_wrong_on_one_group_gets_no_vote(tmp_path, tag, others):
    source = '<source path="solutions/ok.py" type="python.3"/>'
    extra = f'<extra-tags><extra-tag tag="{tag}" group="1"/></extra-tags>'
    files = FILES | {"problem.xml": XML.replace(source, source + extra, 1)}
    assert len(load_tasks(put(tmp_path / "p", files))["p/wa.cpp"].other_correct) == others


def test_an_audit_has_the_solution_that_passes_either_limit(tmp_path):
    either = XML.replace("time-limit-exceeded", "time-limit-exceeded-or-memory-limit-exceeded")
    package = read(put(tmp_path / "p", FILES | {"problem.xml": either}))
    assert "rejected/ok.py" in [solution.name for solution in package.solutions]


@pytest.mark.parametrize(
    ("changes", "example"),
    [({"tests/02.a": None}, Example("1\n", "")), ({"tests/02": None}, Example("77\n", ""))],
)
def test_an_interactive_problem_has_hidden_data_as_its_example(tmp_path, changes, example):
    asset = '<interactor><source path="files/talk.py" type="python.3"/></interactor>'
    files = {
        "problem.xml": XML.replace("<assets>", f"<assets>{asset}"),
        "files/talk.py": "print(1)",
        "tests/01": "77\n",
        "statement-sections/english/interaction.tex": "Ask.",
    }
    task = listed(put(tmp_path / "p", FILES | files | changes))[0]["p/wa.cpp"]
    assert task.interactor == Interactor(Program("print(1)", "Python 3"), CheckerProtocol.TESTLIB)
    assert task.custom_checker
    assert (task.examples, task.output_format) == ((example,), "### Interaction\n\nAsk.")


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("<assets>", "<assets><interactor/>", "names no source"),
        ("<judging", '<judging run-count="2"', "multi-pass"),
        ("files/val.cpp", "files/gone.cpp", "files/gone.cpp does not exist"),
        ("files/check.cpp", "../../own.cpp", "leads outside"),
        ("</problem>", "", "not valid XML"),
        ("<problem ", '<!DOCTYPE p [<!ENTITY a "b">]><problem ', "declares entities"),
    ],
)
def test_what_is_skipped_has_a_reason_and_stops_nothing_else(tmp_path, old, new, reason):
    put(tmp_path, {"own.cpp": "// the user's"})
    put(tmp_path / "in/bad", FILES | {"problem.xml": XML.replace(old, new)})
    put(tmp_path / "in/good", FILES)
    tasks, skipped = listed(tmp_path / "in")
    assert list(tasks) == ["good/wa.cpp"]
    assert reason in (skipped.get("bad") or skipped["bad/wa.cpp"])


@given(
    st.integers(0, len(XML)), st.integers(0, 30), st.sampled_from(["", "%", "/", "..", "0", '"'])
)
def test_any_slip_in_the_xml_gives_a_task_or_a_reason(at, length, text):
    with tempfile.TemporaryDirectory() as folder:
        changed = {"problem.xml": XML[:at] + text + XML[at + length :]}
        assert any(listed(put(Path(folder, "p"), FILES | changed)))


def with_python_tools(folder, xml, files):
    """A package that needs no compiler, but for a target that asks for one."""
    xml = xml.replace('check.cpp" type="cpp.g++17', 'check.py" type="python.3')
    xml = xml.replace('val.cpp" type="cpp.g++17', 'val.py" type="python.3')
    same = "import sys; exit(len({open(path).read().strip() for path in sys.argv[2:]}) - 1)"
    tools = {"problem.xml": xml, "files/check.py": same, "files/val.py": "int(input())"}
    return load_tasks(put(folder, FILES | tools | files))


@pytest.mark.parametrize("names", [("input.txt", "output.txt"), ("two.txt", "two.sol")])
def test_solutions_may_read_and_write_named_files(tmp_path, evaluator, names):
    xml = XML.replace(
        'input-file="" output-file=""', 'input-file="{}" output-file="{}"'.format(*names)
    )
    code = "n = int(open('{}').read())\nwith open('{}', 'w') as file: print(%s, file=file)".format(
        *names
    )
    xml = xml.replace('wa.cpp" type="cpp.gcc13-64-winlibs-g++20', 'wa.py" type="python.3')
    files = {"solutions/main.py": code % "2 * n", "solutions/wa.py": code % "n + 1"}
    task = with_python_tools(tmp_path / "p", xml, files)["p/wa.py"]
    assert task.row["correct_name"] == "main.py"
    verdict = evaluator.check_input(task, b"5\n")
    assert (verdict.reason, verdict.expected, verdict.actual) == ("wrong_answer", "10\n", "6\n")
    assert names[0] in verdict.assumptions[0]


def test_a_grader_is_built_with_the_solutions_of_its_types(tmp_path, evaluator):
    asset = '<assets><asset name="solution"/></assets>'
    resource = '<file for-types="c.*;cpp.*" path="files/{}">' + asset + "</file>"
    resources = "".join(map(resource.format, ("grader.cpp", "twice.h")))
    xml = XML.replace("<assets>", f"<files><resources>{resources}</resources></files><assets>")
    files = {
        "files/twice.h": "#include <cstdio>\nint twice(int);",
        "files/grader.cpp": '#include "twice.h"\n'
        'int main() { int n; scanf("%d", &n); printf("%d", twice(n)); }',
        "solutions/wa.cpp": '#include "twice.h"\nint twice(int n) { return n + 1; }',
    }
    task = with_python_tools(tmp_path / "p", xml, files)["p/wa.cpp"]
    assert task.reference.files == ()
    assert evaluator.check_input(task, b"5\n").actual == "6"
