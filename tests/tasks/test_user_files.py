import json
from pathlib import Path

import pytest

from refute.core.errors import InputError
from refute.tasks.sources.user_files import read_examples, read_source


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH"):
        monkeypatch.delenv(name, raising=False)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def examples(*paths):
    found = read_examples([Path(each) for each in paths], Path("a.cpp"))
    return [(each.name, each.given, each.answer) for each in found]


@pytest.mark.parametrize(
    ("given", "answer"),
    [
        ("in1.txt", "ans1.txt"),
        ("test/sample-1.in", "test/sample-1.out"),
        ("sample_input_1.txt", "sample_output_1.txt"),
        ("in/main.txt", "out/main.txt"),
        ("SUM.INP", "SUM.OUT"),
        ("01", "01.a"),
    ],
)
def test_an_example_is_found_by_its_name_and_in_its_folder(given, answer):
    clutter = ("a.cpp", "a", "a.out", "notes.txt", "main.py", "counterexample.in")
    write({given: "1 2", answer: "3\n", "input.txt": ""} | dict.fromkeys(clutter, "x"))
    expected = [(given, b"1 2\n", b"3\n")]
    assert examples(".") == examples(given) == examples(answer, given) == expected


def test_an_editors_saved_tests_are_those_of_the_solution():
    tests = [{"input": "1\r\n", "output": "2"}, {"input": "", "output": ""}, {"input": "3"}]
    write({".cph/.a.cpp_1f.prob": json.dumps({"tests": tests}), ".cph/.b.cpp_2e.prob": "{}"})
    last = (".cph/.a.cpp_1f.prob#3", b"3\n", None)
    assert examples(".") == examples(".cph") == [(".cph/.a.cpp_1f.prob#1", b"1\n", b"2"), last]
    assert examples(last[0]) == [last]


@pytest.mark.parametrize(
    ("files", "path", "words"),
    [
        ({"t/a.cpp": "x"}, "t", "t: this folder has no example"),
        ({"t/b.prob": "", "t/c.prob": ""}, "t", "tests of several programs"),
        ({"a.prob": "[" * 9999}, "a.prob", "expected JSON"),
        ({"a.prob": '{"tests": [{"input": 1}]}'}, "a.prob", "expected JSON"),
        ({"a.prob": '{"tests": ["1"]}'}, "a.prob", "expected JSON"),
        ({"a.prob": '{"tests": [{"input": "1"}]}'}, "a.prob#2", "a.prob has no example 2"),
    ],
)
def test_bad_examples_are_named(files, path, words):
    write(files)
    with pytest.raises(InputError, match=words):
        examples(path)


@pytest.mark.parametrize("variable", [None, "CPATH", "CPLUS_INCLUDE_PATH"])
def test_a_library_is_copied_and_never_stands_in_for_a_standard_header(variable, monkeypatch):
    write(
        {
            "p/a.cpp": '#include <kit/string>\n#include <map>\n#include "../my.cpp"\n',
            "p/map": "a compiled program",
            "my.cpp": '#include "gone.h"\n',
            "lib/kit/string": '#include "kit/string.hpp"\n',
            "lib/kit/string.hpp": "#include <string>\n#include <kit/string>\n",
        }
    )
    if variable:
        monkeypatch.setenv(variable, ":/usr/include:lib")
    program = read_source(Path("p/a.cpp"), [] if variable else [Path("lib")]).program
    assert program.code == '#include "kit/string"\n#include <map>\n#include "elsewhere/my.cpp.h"\n'
    assert dict(program.files) == {
        "elsewhere/my.cpp.h": '#include "gone.h"\n',
        "kit/string": '#include "string.hpp"\n',
        "kit/string.hpp": '#include <string>\n#include "string"\n',
    }
