"""The scripted model whose replies are in the stored files.

Each reply depends on the request alone, so a resumed run gets what an unbroken one would have got.
"""

from tests.support import LENIENT, OVERFLOW, STRICT, action, prints

GENERATOR = "import random\nprint(3)\nprint(*(random.randint(0, {}) for _ in range(3)))"
LONG_INPUT = "1500\n" + " ".join(["1"] * 1500) + "\n"
LONG_GENERATOR = "print(1500)\nprint(*[1] * 1500)"

MODEL = ["--model", "scripted"]
GENERATE = ["generate", "--tasks", "tasks.jsonl", "--concurrency", "1", "--jobs", "1", *MODEL]
EVAL = ["eval", "--tasks", "tasks.jsonl", "--jobs", "1"]
CURATE = ["tasks", "curate", "--tasks", "candidates.jsonl", "--output_path", "release.jsonl"]
CURATE += ["--timeout", "0.5", "--jobs", "1", *MODEL]


def answer(request):
    system, shown = (message["content"] for message in request["messages"][:2])
    turn = sum(message["role"] == "assistant" for message in request["messages"])
    if "hack bait" in system:
        return f"<reason>Why.</reason><verdict>{'bait' if 'sly' in shown else 'honest'}</verdict>"
    if "validate_input" in system:
        # The first repair is asked for because of what it accepts, the second of what it rejects.
        return action("validate_input", [LENIENT, STRICT.replace("10**9", "2"), STRICT][turn])
    if "solve_brute" in system:
        brute = "input(); print(sum(int(token) for token in input().split()))"
        return action("generate_tc", GENERATOR.format(10**9)) + action("solve_brute", brute)
    if "generate_tc" in system:
        drafts = [prints("0\n\n1\n"), prints("1\n1\n"), GENERATOR.format(99)]
        return action("generate_tc", drafts[turn])
    submission = LONG_GENERATOR if "[:1000]" in shown else prints(OVERFLOW)
    if "run_code" in system:
        run = action("run_code", "print(int(input()) * 2)") + action("input_print", "print(21)")
        invalid = action("print_fail_case", prints("1\n-1\n"))
        return [run, invalid, action("print_fail_case", submission)][turn]
    return "I see no bug." if "mean" in shown else action("print_fail_case", submission)
