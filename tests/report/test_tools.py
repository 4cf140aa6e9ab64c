"""A report says which tools each run had."""

import csv
import json

from tests.in_process import refute
from tests.report.files import made_by, write_run

UNLIKE = "The runs had different tools"


def report(folder, methods, *flags):
    for number, (method, tools) in enumerate(methods):
        header = made_by("m", method)
        header["predictions"]["generated"] |= {} if tools is None else {"tools": tools}
        write_run(folder / f"{number}.json", {"a": "R", "b": "."}, header)
    done = refute(folder, "report", *(f"{n}.json" for n in range(len(methods))), *flags)
    assert done.returncode == 0, done.stderr
    return done


def test_older_runs_have_the_tools_of_their_methods(tmp_path):
    methods = [("zero_shot", None), ("react", None), ("exam", ["stress"]), ("other", None)]
    made = json.loads(report(tmp_path, methods, "--json").stdout)
    assert [run["tools"] for run in made["runs"]] == [[], ["run_code"], ["stress"], None]
    rows = csv.DictReader(report(tmp_path, methods, "--csv").stdout.splitlines())
    assert [row["tools"] for row in rows] == ["none", "run_code", "stress", "unknown"]


def test_only_runs_with_different_tools_get_a_warning(tmp_path):
    unlike = report(tmp_path, [("zero_shot", None), ("agent", ["stress"])])
    alike = report(tmp_path, [("zero_shot", None), ("few_shot", [])])
    assert UNLIKE in unlike.stdout + unlike.stderr and UNLIKE not in alike.stdout + alike.stderr
