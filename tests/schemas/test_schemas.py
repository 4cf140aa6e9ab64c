import json
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from refute.storage.records import read_records
from tests.in_process import refute
from tests.models.scripted import ScriptedServer
from tests.schemas.write import FOLDER, MODELS, schema_text
from tests.support import action, prediction, row, save

RELEASED = Path(__file__).parents[1] / "released" / "files"
SCHEMA_OF_FILE = {
    "tasks.jsonl": "task",
    "react.json": "prediction",
    "react.json.journal": "predictions_journal",
    "react-results.json": "result",
    "react-results.json.journal": "results_journal",
    "release.jsonl": "release_row",
    "release.jsonl.decisions.jsonl": "release_decision",
    "release.jsonl.journal": "release_journal",
}


def validator(name):
    return Draft202012Validator(json.loads((FOLDER / f"{name}.json").read_text()))


def test_the_shipped_schemas_match_the_models():
    shipped = {path.stem: path.read_text() for path in FOLDER.iterdir()}
    expected = {name: schema_text(name) for name in MODELS}
    assert shipped == expected, "run `python -m tests.schemas.write`"
    for text in shipped.values():
        Draft202012Validator.check_schema(json.loads(text))


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """A folder with one file of each kind, from real runs."""
    folder = tmp_path_factory.mktemp("written")
    save(folder, [], [row(), row(problem_id="easy", problem_rating=800)])
    replies = [
        action("run_code", "print(input())") + action("input_print", "print(1)"),
        action("print_fail_case", "print(999); print(*[10**9] * 999)"),
    ]

    def answer(body):
        return replies[any(message["content"] == replies[0] for message in body["messages"])]

    with ScriptedServer(answer) as server:
        for command in (
            f"generate --model m --base_url {server.url} --method react --pred_path react.json",
            "eval --pred_path react.json --output_path react-results.json",
            "tasks curate --output_path release.jsonl",
        ):
            assert refute(folder, *command.split(), "--tasks", "tasks.jsonl").returncode == 0
    return folder


@pytest.mark.parametrize(("file", "schema"), SCHEMA_OF_FILE.items())
def test_files_of_this_release_and_the_last_satisfy_the_schemas(written, file, schema):
    for folder in (written, RELEASED):
        entries = [entry for _, entry in read_records(folder / file)]
        assert entries
        for entry in entries:
            validator(schema).validate(entry)


@pytest.mark.parametrize(
    ("schema", "entry"),
    [
        ("prediction", prediction("1") | {"attempts": [{"generate_inp": {"code": "1"}}]}),
        ("result", {"problem_id": "a", "verdicts": [{"success": "yes"}]}),
        ("results_journal", {"key": "k", "problem_id": "a"}),
        ("release_row", row()),
    ],
)
def test_a_schema_rejects_a_malformed_entry(schema, entry):
    assert not validator(schema).is_valid(entry)
