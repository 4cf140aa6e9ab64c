import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refute.core.attempt import Attempt, Method
from refute.core.errors import InputError
from refute.core.program import Program
from refute.workflows.evaluate.predictions import Prediction, parse_prediction, read_predictions

PROGRAM = {"code": "print(1)", "lang": "Python 3"}
GOOD = {"problem_id": "1975F", "method": "standard", "attempts": [{"generate_inp": PROGRAM}]}


def read(tmp_path, *entries):
    path = tmp_path / "preds.json"
    path.write_text(json.dumps(entries))
    return read_predictions(path)


def test_entries_keep_their_order_with_repeats_and_empty_lists(tmp_path):
    other = {"problem_id": 7, "method": "RandSearch", "attempts": [{"error": "no reply"}]}
    assert read(tmp_path, GOOD, other, GOOD | {"attempts": []}) == [
        Prediction("1975F", Method.STANDARD, (Attempt(Program("print(1)", "Python 3")),), (None,)),
        Prediction(
            "7", Method.RANDSEARCH, (Attempt(None, Method.RANDSEARCH, error="no reply"),), (None,)
        ),
        Prediction("1975F", Method.STANDARD, (), ()),
    ]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (3, ": a prediction must be an object"),
        (GOOD | {"problem_id": None}, ': "problem_id" is missing'),
        (GOOD | {"method": None}, ' (1975F): "method" is missing'),
        (GOOD | {"method": "magic"}, " (1975F): \"method\" is 'magic'"),
        ({"problem_id": 1, "method": "standard"}, ' (1): "attempts" is missing'),
        (GOOD | {"attempts": {}}, ' (1975F): "attempts" must be a list'),
        (GOOD | {"method": "randsearch"}, ' (1975F): attempt 1: "solve_brute" is missing'),
        (
            GOOD | {"attempts": [{"error": "x"}, {"generate_inp": {"code": ""}}]},
            ' (1975F): attempt 2: "generate_inp": "lang" is missing',
        ),
        ({"problem_id": "1", "verdicts": []}, ": this is a results file"),
        ({"problem_id": "1", "wrong_code": ""}, ": this is a task file"),
    ],
)
def test_a_fault_names_file_entry_attempt_and_field(tmp_path, entry, message):
    with pytest.raises(InputError) as caught:
        read(tmp_path, GOOD, entry)
    assert f"preds.json, line 1, entry 2{message}" in str(caught.value)


KEYS = st.sampled_from([*GOOD, *PROGRAM, "generate_inp", "solve_brute", "error", "input"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", *Method]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.dictionaries(KEYS, VALUES, max_size=2), VALUES)
def test_any_json_raises_only_input_errors(changes, attempt):
    try:
        parse_prediction("here", GOOD | {"attempts": [attempt]} | changes)
    except InputError as error:
        assert str(error).startswith("here")
