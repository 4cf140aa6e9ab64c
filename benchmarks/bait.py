"""Counts the solutions in problem packages that the static rule for hack bait flags.

Setters write no bait, so each one is a false alarm. To see that the rule is awake, each solution is
also read with one comparison added. No code is run.
"""

import argparse
import random
from collections import Counter
from dataclasses import replace
from pathlib import Path

from refute.core.settings import Machine
from refute.tasks.sources.packages.listing import list_packages
from refute.tasks.sources.packages.opening import Packages
from refute.workflows.curate.bait import bait_in


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    rng, counts = random.Random(0), Counter[str]()
    for folder in parser.parse_args().folders:
        with Packages(folder) as packages:
            for verdict in ("accepted", "wrong_answer"):
                listing = list_packages(folder, verdict, machine=Machine(), on_progress=print)
                for task in listing.tasks:
                    others = packages.find(task.row["problem"]).references().values()
                    reference = next((each for each in others if each != task.target), None)
                    task = replace(task, reference=reference)
                    counts[verdict] += 1
                    if sign := bait_in(task):
                        counts[f"{verdict}, flagged"] += 1
                        print(f"{verdict} {task.problem_id}: {sign}")
                        continue
                    code = f"{task.target.code}\nif (n == {rng.randrange(1000, 10**6)}): pass\n"
                    counts["planted"] += 1
                    baited = replace(task, target=replace(task.target, code=code))
                    counts["planted, flagged"] += bool(bait_in(baited))
    for name, number in sorted(counts.items()):
        print(f"{name}: {number:,}")


if __name__ == "__main__":
    main()
