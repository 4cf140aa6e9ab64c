"""Puts each problem's examples through its own validator, reference and checker.

The reference stands in as the target, so the verdict on every example must be `agree`.
"""

import argparse
import time
from pathlib import Path

from refute import Judge, Reason
from refute.tasks import Selection
from refute.tasks.sources.packages.listing import package_folders, package_tasks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", metavar="PROBLEM")
    options = parser.parse_args()
    names = options.only or list(package_folders(options.folder))
    tasks = package_tasks(options.folder, "accepted", selection=Selection(options.only))
    own = {task.row["problem"]: task for task in tasks.values() if task.target == task.reference}
    passed = 0
    with Judge(runs_per_eval=1) as judge:
        for name in names:
            started = time.monotonic()
            if task := own.get(name):
                verdicts = (judge.check_input(task, example.input) for example in task.examples)
                faults = [f"{v.reason}: {v.info}" for v in verdicts if v.reason is not Reason.AGREE]
            else:
                faults = [tasks.why_missing(name)]
            passed += not faults
            outcome = faults[0][:400] if faults else "passes"
            print(f"{name}: {outcome} ({time.monotonic() - started:.0f} s)", flush=True)
    print(f"{passed} of {len(names)} problems pass")


if __name__ == "__main__":
    main()
