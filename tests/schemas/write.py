"""Writes the JSON Schemas of the stored files again: `python -m tests.schemas.write`."""

import json
import sys
from pathlib import Path

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

import refute
from refute.core.attempt_json import StoredAttempt
from refute.core.task_row import TaskRow
from refute.core.validation import Record
from refute.storage.journal import Header
from refute.workflows.audit.audit_json import StoredAudit
from refute.workflows.curate.journaled_calls import CallRecord
from refute.workflows.curate.release import CurationColumns, Decision
from refute.workflows.evaluate.judge_predictions import VerdictRecord
from refute.workflows.evaluate.predictions import PredictionEntry
from refute.workflows.evaluate.results import ResultEntry, StoredVerdict
from refute.workflows.generate.journal_records import ConversationRecord
from refute.workflows.suite.suite_file import Suite

FOLDER = Path(refute.__file__).parent / "schemas"


class ReleasedRow(CurationColumns, TaskRow):
    """A task that curation added to a release."""


# A schema describes one entry: an item of a JSON list, or a line of JSON Lines.
MODELS = {
    "task": TaskRow,
    "prediction": PredictionEntry[StoredAttempt],
    "result": ResultEntry[StoredVerdict],
    "release_row": ReleasedRow,
    "release_decision": Decision,
    "suite": Suite,
    "audit": StoredAudit,
    "predictions_journal": Header | ConversationRecord,
    "results_journal": Header | VerdictRecord,
    "release_journal": Header | CallRecord,
}


class _NullIsAbsent(GenerateJsonSchema):
    """A Record drops nulls before it validates, so each of its optional fields may be null."""

    def model_schema(self, schema):
        generated = super().model_schema(schema)
        if issubclass(schema["cls"], Record):
            for name, field in generated["properties"].items():
                if name not in generated.get("required", ()) and "type" in field:
                    field["type"] = [field["type"], "null"]
        return generated


def schema_text(name):
    schema = TypeAdapter(MODELS[name]).json_schema(schema_generator=_NullIsAbsent)
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(dialect | schema | {"title": name}, indent=2) + "\n"


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else FOLDER
    folder.mkdir(exist_ok=True)
    for name in MODELS:
        (folder / f"{name}.json").write_text(schema_text(name))
