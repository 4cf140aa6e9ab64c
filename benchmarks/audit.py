"""How many wrong and slow solutions an audit catches when a Kattis package has only its samples.

Each package is copied to a temporary folder without `data/secret`, and `refute audit` runs on that.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

KINDS = {"wrong_answer": "wrong answers", "time_limit_exceeded": "too slow"}
COUNTS = ("all", "by samples", "by new tests")
NOT_CAUGHT = ("passes", "not_judged")


def audit_of_copy(package: Path, flags: list[str]) -> dict:
    def left_out(folder: str, names: list[str]) -> list[str]:
        dangling = [name for name in names if not Path(folder, name).exists()]
        return dangling + (["secret"] if Path(folder) == package / "data" else [])

    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(package, Path(folder, package.name), ignore=left_out)
        command = [sys.executable, "-m", "refute", "audit", str(copy), "--json", *flags]
        command += ["--skip", "probes"]
        done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode > 1:
        sys.exit(done.stderr)
    return json.loads(done.stdout)["packages"][0]["report"]


def caught_by(rows: list[dict]) -> set[str]:
    cells = (item for row in rows for item in row["cells"].items())
    return {name for name, cell in cells if cell["result"] not in NOT_CAUGHT}


def figures(report: dict) -> Counter:
    old = caught_by(report["tests"])
    new = caught_by(report["new_tests"]) - old
    counts = Counter({"new tests": len(report["new_tests"])})
    for each in report["solutions"]:
        for what, holds in zip(COUNTS, (1, each["name"] in old, each["name"] in new), strict=True):
            counts[each["expected"], what] += holds
    return counts


def show_details(report: dict) -> None:
    """The misses, the solutions that were not tried, and the accepted ones that fall."""
    for each in report["remarks"]:
        is_miss = each["topic"] == "survivor" and not each["test"]
        if is_miss or each["topic"] in ("accepted_fails", "not_tried", "not_judged"):
            print(f"  {each['topic']} {each['subject']}: {each['text'][:300]}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to refute audit.")
    parser.add_argument("contest", type=Path)
    parser.add_argument("--only", nargs="+", required=True, metavar="PROBLEM")
    parser.add_argument("--reports", type=Path, help="a folder that gets each audit's JSON")
    options, flags = parser.parse_known_args()
    results = {}
    for name in options.only:
        print(name, flush=True)
        started = time.monotonic()
        report = audit_of_copy(options.contest / name, flags)
        results[name] = figures(report) + Counter(seconds=round(time.monotonic() - started))
        show_details(report)
        if options.reports:
            (options.reports / f"{name}.json").write_text(json.dumps(report))
    results["all"] = sum(results.values(), Counter())
    keys = [*((kind, what) for kind in KINDS for what in COUNTS), "new tests", "seconds"]
    header = [KINDS[kind] if what == "all" else what for kind in KINDS for what in COUNTS]
    print("\n| package |", " | ".join([*header, "new tests", "seconds"]), "|")
    print("|---|" + "--:|" * len(keys))
    for name, counts in results.items():
        print(f"| {name} |", " | ".join(str(counts[key]) for key in keys), "|")


if __name__ == "__main__":
    main()
