"""The tools on an agent's own programs."""

import asyncio
import json

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refute.core.errors import InputError
from refute.core.settings import Machine
from refute.sandbox.faults import HarnessFault
from refute.workers.session import Session
from refute.workflows.tools.arguments import Arguments, parse_arguments
from refute.workflows.tools.toolbox import TASK_TOOLS, Toolbox
from tests.support import (
    OVERFLOW,
    QUICK,
    RIGHT_PY,
    SPEC,
    STATEMENT,
    STRICT,
    UNHURRIED_SETTINGS,
    WRONG_PY,
    python,
)

PAIR = {"solution": python(WRONG_PY), "reference": python(RIGHT_PY), "timeout": 60}


@pytest.fixture
def call(session, tmp_path):
    toolbox = Toolbox.for_own_programs(session, tmp_path)
    return lambda name, **arguments: asyncio.run(toolbox.call(name, arguments)).content


def overflows(text):
    return sum(map(int, text.split()[1:])) >= 2**31


@pytest.mark.parametrize(
    ("code", "shown"),
    [
        (RIGHT_PY, {"status": "ok", "output": "3\n"}),
        ("import sys; sys.exit('no')", {"status": "crash", "exit_code": 1, "errors": "no"}),
        ("import os; os.kill(os.getpid(), 9)", {"status": "crash"}),
        ("while True: pass", {"status": "time_limit"}),
        ("while True: print('x' * 9999)", {"status": "output_limit"}),
    ],
)
def test_a_run_says_how_it_ended(call, code, shown):
    result = call("run_program", **python(code), input="2\n1 2")
    assert result.items() >= shown.items()


def test_a_program_that_does_not_build_gives_the_compilers_words(call):
    result = call("run_program", code="int main() { absent(); }", lang="C++ 17")
    assert result["status"] == "compile_error" and "absent" in result["errors"]


def test_a_run_is_held_to_the_limit_on_memory():
    with Session(Machine(), UNHURRIED_SETTINGS, 1) as session:
        filling = python("x = b'x' * (1 << 30); import time; time.sleep(9)")
        result = asyncio.run(Toolbox.for_own_programs(session, None).call("run_program", filling))
    assert result.content["status"] == "memory_limit"


def test_a_large_input_goes_from_tool_to_tool_by_its_handle(call):
    made = call("run_program", **python("print(9999); print(*[10**9] * 9999)"))
    assert len(json.dumps(made)) < 2200
    given = {"input_handle": made["output_handle"]}
    assert call("run_program", **python(RIGHT_PY), **given)["output"] == f"{9999 * 10**9}\n"
    assert call("check_input", validator=python(STRICT), **given) == {"valid": True}
    assert "line 1" in call("check_input", spec=SPEC, **given)["objection"]
    small = call("shrink", **PAIR, validator=python(STRICT), **given)
    assert small["input"].startswith("3\n") and overflows(small["input"])


def test_a_derived_spec_gives_valid_samples_and_large_ones_get_handles(call):
    spec = call("derive_spec", statement=STATEMENT)["spec"]
    assert "0..10^9" in spec
    samples = call("sample_inputs", spec=spec.replace("1..100", "1..1000"), count=10)["inputs"]
    assert {"input" in each for each in samples} == {True, False}
    for sample in samples:
        given = {key: sample[key] for key in ("input", "input_handle") if key in sample}
        assert call("check_input", validator=python(STRICT), **given) == {"valid": True}


def test_a_find_is_confirmed_only_under_the_agents_own_spec(call):
    guessed, own = call("stress", **PAIR, statement=STATEMENT), call("stress", **PAIR, spec=SPEC)
    assert (
        overflows(guessed["input"]) and not guessed["confirmed"] and "n: 1..100" in guessed["spec"]
    )
    assert overflows(own["input"]) and own["confirmed"] and own["reason"] == "wrong_answer"
    assert own["reference_output"] == f"{sum(map(int, own['input'].split()[1:]))}\n"
    assert "--" not in json.dumps(guessed)


def test_a_right_solution_gives_no_find(call):
    same = PAIR | {"solution": python(RIGHT_PY), "timeout": 0.3}
    result = call("stress", **same, examples=["1\n5"], spec=SPEC)
    assert result["found"] is False and "input" not in result


def test_a_program_is_read_by_its_path_under_the_folder_alone(call, tmp_path, tmp_path_factory):
    (tmp_path / "helper.py").write_text("ANSWER = 7")
    (tmp_path / "mine.py").write_text("from helper import ANSWER\nprint(ANSWER)")
    assert call("run_program", path="mine.py")["output"] == "7\n"
    (outside := tmp_path_factory.mktemp("outside") / "private.py").write_text("print('private')")
    (tmp_path / "link.py").symlink_to(outside)
    for path in (str(outside), f"../{outside.parent.name}/private.py", "link.py"):
        assert "is not under" in call("run_program", path=path)["error"]
    assert "does not exist" in call("run_program", path="absent.py")["error"]


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("run", {}, "there is no tool 'run'; use run_program, "),
        ("run_program", "{'code'", "not JSON"),
        ("run_program", "[]", "must be an object"),
        ("run_program", {}, '"code" is missing'),
        ("run_program", {"code": "pass"}, '"lang" is missing'),
        ("run_program", {"code": "pass", "lang": "Cobol"}, "Python 3"),
        ("run_program", {"code": 5, "lang": "Python 3"}, '"code" must be text'),
        ("run_program", {"stdin": ""}, "no argument 'stdin'; it takes code, lang, input,"),
        ("run_program", {"path": "a.py"}, "no argument 'path'"),
        ("run_program", python("pass") | {"input": "\ud800"}, "surrogate"),
        ("run_program", python("pass") | {"input_handle": "../builds"}, "is not a handle"),
        ("run_program", python("pass") | {"input_handle": f"text-{'0' * 16}"}, "make it again"),
        ("check_input", {"input": "1"}, 'give a "spec"'),
        ("check_input", {"spec": SPEC}, 'give "input" or "input_handle"'),
        ("check_input", {"spec": "n: 1..", "input": "1"}, "the spec, line 1"),
        ("derive_spec", {"statement": "Add."}, "a statement with an example"),
        ("sample_inputs", {"spec": SPEC, "count": 99}, '"count" must be at most 10'),
        ("stress", {"solution": WRONG_PY}, '"solution" must be an object'),
        ("stress", {"solution": {"path": "a.py"}}, "this server reads no files"),
        ("stress", {"solution": {"source": "x"}}, 'no argument "source"'),
        ("stress", PAIR, 'give "examples"'),
        ("stress", PAIR | {"timeout": 1e9}, '"timeout" must be at most 60'),
        ("stress", PAIR | {"examples": [""] * 51}, "the limit is 50"),
        (
            "stress",
            PAIR | {"examples": [{"input": OVERFLOW, "output": "0"}]},
            "the reference fails",
        ),
        ("shrink", PAIR | {"input": "1\n1\n"}, "nothing to shrink"),
    ],
)
def test_a_malformed_call_says_how_to_mend_it(session, name, arguments, words):
    result = asyncio.run(Toolbox.for_own_programs(session, None).call(name, arguments))
    assert result.is_error and words in result.content["error"]
    assert "--" not in result.content["error"]


def test_a_fault_that_a_program_provokes_costs_only_the_call(call):
    killer = PAIR | {"reference": python("import os; os.kill(os.getpid(), 9)")}
    assert "could not be finished" in call("stress", **killer, examples=["1\n5\n"])["error"]


def test_a_machine_that_runs_nothing_is_not_blamed_on_the_agent(monkeypatch):
    monkeypatch.setattr("sys.executable", "/bin/false")
    with Session(Machine(), QUICK, 1) as broken:
        call = Toolbox.for_own_programs(broken, None).call("run_program", python("pass"))
        with pytest.raises(HarnessFault):
            asyncio.run(call)


def test_a_call_that_is_stuck_is_stopped(call, monkeypatch):
    monkeypatch.setattr("refute.workflows.tools.toolbox.MAX_CALL_SECONDS", 0.2)
    same = PAIR | {"solution": python(RIGHT_PY), "spec": SPEC}
    assert call("stress", **same) == {"error": "the call was stopped after 0.2 s"}
    monkeypatch.undo()
    assert call("run_program", **python("print(1)"))["output"] == "1\n"


def test_the_schemas_are_valid_and_keep_to_what_every_service_takes(session, tmp_path):
    for each in (*TASK_TOOLS, *Toolbox.for_own_programs(session, tmp_path).definitions):
        jsonschema.Draft202012Validator.check_schema(each.parameters)
        assert not any(word in json.dumps(each.parameters) for word in ("$ref", "anyOf", "null"))


_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["code", "lang", "input", "x"]), inner, max_size=2)
    ),
    max_leaves=4,
)


@given(st.dictionaries(st.sampled_from(list(Arguments.model_fields)), _VALUES, max_size=3))
def test_any_arguments_are_read_or_refused_by_name(arguments):
    try:
        parsed = parse_arguments(arguments, Arguments.model_fields, ())
    except InputError as error:
        assert any(f'"{name}"' in str(error) for name in arguments)
    else:
        assert parsed == parse_arguments(json.dumps(arguments), Arguments.model_fields, ())
