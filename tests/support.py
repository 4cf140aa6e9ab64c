"""A small task to vary, and ways to run and watch the commands."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from refute import Attempt, Program, Task
from refute.core.settings import MIB, Limits, Settings

LIMITS = Limits(seconds=2, memory_bytes=1024 * MIB, output_bytes=16 * MIB)
# For the other limits. A virtual machine can take seconds to fill memory for the first time.
UNHURRIED = Limits(seconds=60, memory_bytes=512 * MIB, output_bytes=16 * MIB)
QUICK = Settings(randsearch_timeout=3, solution_limits=LIMITS, generator_limits=LIMITS)
UNHURRIED_SETTINGS = Settings(solution_limits=UNHURRIED, generator_limits=UNHURRIED)

RIGHT_PY = "input(); print(sum(map(int, input().split())))"
WRONG_PY = "input(); print(sum(map(int, input().split())) % 2**31)"
STRICT = """
import sys
first, second, rest = sys.stdin.read().split("\\n")
values = [int(token) for token in second.split(" ")]
assert rest == "" and len(values) == int(first), "wrong count"
assert all(0 <= value <= 10**9 for value in values), "out of range"
"""
LENIENT = "import sys; n, *a = map(int, sys.stdin.read().split()); assert n == len(a) > 0"
HARMLESS = "2\n1 2\n"
OVERFLOW = "3\n1000000000 1000000000 1000000000\n"
SPEC = "n: 1..100\na[n]: 0..10^9\n"
STATEMENT = """Add the numbers.

Input
The first line contains an integer n (1 <= n <= 100).
The second line contains n integers a_1, ..., a_n (0 <= a_i <= 10^9).

Output
Print their sum.

Sample Input 1
3
1 2 3
Sample Output 1
6
"""


def cpp(total="long long", extra="", head=""):
    """Adds in the type `total`. `extra` runs after the loop, and sees the sum `s`."""
    return f"""#include <cstdio>
#include <cstdlib>
{head}
int main() {{
    int n, x; {total} s = 0;
    scanf("%d", &n);
    while (n--) scanf("%d", &x), s += x;
    {extra}
    printf("%lld\\n", (long long)s);
}}"""


def row(**changes):
    """The sum of n numbers. The target is wrong from 2^31 on."""
    return {
        "problem_id": "sum",
        "example_input": "3\n1 2 3\n",
        "example_output": "6\n",
        "wrong_code": WRONG_PY,
        "wrong_code_lang": "Python 3",
        "correct_python": RIGHT_PY,
        "validator": STRICT,
    } | changes


def task(**changes):
    return Task.from_row(row(**changes))


def cpp_task(code, lang="C++17 (GCC 7-32)", **changes):
    return task(wrong_code=code, wrong_code_lang=lang, **changes)


def prints(text):
    return f"print({text!r}, end='')"


def python(code):
    """A program in its JSON form."""
    return {"code": code, "lang": "Python 3"}


def action(name, code, lang="Python 3"):
    """A part of a model's reply."""
    return f"<action><name>{name}</name><code>\n{code}\n</code><lang>{lang}</lang></action>"


def attempt(code, lang="Python 3", method="standard", brute=None):
    return Attempt(Program(code, lang), method, brute and Program(brute, "Python 3"))


def prediction(*codes, problem_id="sum", method="standard"):
    attempts = [{"generate_inp": {"code": code, "lang": "Python 3"}} for code in codes]
    return {"problem_id": problem_id, "method": method, "attempts": attempts}


def save(folder, predictions, rows=None):
    """Returns the command that judges them."""
    (folder / "preds.json").write_text(json.dumps(predictions))
    (folder / "tasks.jsonl").write_text("\n".join(map(json.dumps, rows or [row()])))
    return ["eval", "--pred_path", "preds.json", "--tasks", "tasks.jsonl"]


def start(folder, *arguments, env=None, before=(), **options):
    return subprocess.Popen(
        [*before, sys.executable, "-m", "refute", *arguments],
        cwd=folder,
        env=os.environ | (env or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


def refute(folder, *arguments, **options):
    with start(folder, *arguments, **options) as process:
        output, errors = process.communicate(timeout=600)
    assert "Traceback" not in errors
    return subprocess.CompletedProcess(arguments, process.returncode, output, errors)


def verdicts(folder, name="results.json"):
    return [v for result in json.loads((folder / name).read_text()) for v in result["verdicts"]]


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return value


def processes():
    """{id: (name, parent's id)} of all that are alive."""
    found = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            head, _, tail = path.read_text().rpartition(") ")
        except OSError:
            continue
        if tail and tail[0] != "Z":
            found[int(path.parent.name)] = (head.partition("(")[2], int(tail.split()[1]))
    return found


def descendants(root):
    """{id: name}. A test may end only these."""
    table, found, parents = processes(), {}, {root}
    while parents:
        children = {pid: name for pid, (name, parent) in table.items() if parent in parents}
        found |= children
        parents = set(children)
    return found


LANDLOCK = ("landlock_create_ruleset", "landlock_add_rule", "landlock_restrict_self")


def without_syscalls(folder, *names, error="ENOSYS", flags=None):
    """A command prefix under which these calls fail, as on an old kernel or in a container.

    With `flags`, they fail only if their first argument has one of those bits.
    """
    program = Path(tempfile.mkdtemp(dir=folder)) / "without"
    test = f"BPF_JSET, {flags}" if flags else "BPF_JGE, 0"
    rules = "".join(
        f"""
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_{name}, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
        BPF_JUMP(BPF_JMP | {test}, 0, 1),
        BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | {error}),"""
        for name in names
    )
    source = f"""
#include <errno.h>
#include <linux/filter.h>
#include <linux/sched.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(int count, char **arguments) {{
    struct sock_filter code[] = {{{rules} BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)}};
    struct sock_fprog filter = {{sizeof code / sizeof *code, code}};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, 2, &filter)) return 1;
    return execvp(arguments[1], arguments + 1);
}}"""
    subprocess.run(["g++", "-x", "c", "-", "-o", program], input=source.encode(), check=True)
    return [str(program)]
