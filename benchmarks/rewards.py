"""Seconds for a batch of 512 rewards, against `refute eval` on the same attempts."""

import argparse
import json
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks import baseline, commands
from refute.models.methods.formatting import show_reply
from refute.rewards import compute_score, trl_reward

TASKS, REPLIES = 64, 8
THREADS = 32
REASON = "The target adds up a segment, and may go wrong at its ends. " * 60


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    judge_options = {"jobs": options.jobs}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        pairs = commands.save_attempts(folder, TASKS, REPLIES)
        tasks = [json.dumps(row) for row, _ in pairs]
        replies = [show_reply(REASON, {"print_fail_case": code}) for _, code in pairs]

        def by_eval() -> float:
            return commands.eval_seconds(folder, ["--jobs", str(options.jobs)], len(pairs))

        def by_trl() -> float:
            started = time.perf_counter()
            rewards = trl_reward(completions=replies, task=tasks, judge_options=judge_options)
            assert rewards == [0.0] * len(pairs)
            return time.perf_counter() - started

        def by_verl() -> float:
            def reason(reply: str, task: str) -> str:
                return compute_score("refute", reply, task, judge_options=judge_options)["reason"]

            started = time.perf_counter()
            with ThreadPoolExecutor(THREADS) as threads:
                assert set(threads.map(reason, replies, tasks)) == {"agree"}
            return time.perf_counter() - started

        by_eval()  # builds and calibrates
        ways = {
            "refute eval": by_eval,
            "trl_reward": by_trl,
            f"compute_score, {THREADS} threads": by_verl,
        }
        baseline.report("s", baseline.medians(ways, options.repeats))


if __name__ == "__main__":
    main()
