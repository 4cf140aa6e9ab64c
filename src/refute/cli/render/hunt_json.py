"""The result of a hunt on one solution as one JSON object, for editors and scripts."""

import json
from pathlib import Path

from refute.workflows.hunt.result import HuntReport


def show_json(report: HuntReport, path: Path | None = None, spec_path: Path | None = None) -> None:
    """Every key is always there, with null for what does not apply."""
    fields = [(name, value) for name, value in report.to_json().items() if name != "warnings"]
    names = [name for name, _ in fields]
    fields.insert(names.index("guesses"), ("spec_path", spec_path and str(spec_path)))
    fields.insert(names.index("failed_example"), ("input_path", path and str(path)))
    print(json.dumps(dict(fields), indent=2))
