"""A Kattis package for the sum of n numbers, to vary."""

from refute.workflows.audit.contest import open_contest
from refute.workflows.audit.package import read_package
from tests.support import RIGHT_PY, STRICT
from tests.tasks.files import put

# Wrong on one sum alone, which neither its constants nor a hunt give away.
NEEDLE = "input(); s = sum(map(int, input().split())); print(s + (str(s)[::-1] > '54637281' > "
NEEDLE += "str(s)[::-1][:7] > '5463727'))"


def read(folder, **flags):
    with open_contest(folder, **flags) as contest:
        ((name, reader),) = contest.packages.items()
        return read_package(name, reader, None)


def package(folder, secret, *, accepted=(RIGHT_PY,), files=None, **wrong):
    """`secret` has inputs by name. The solutions of each verdict are 1.py, 2.py and so on."""
    made = {
        "problem.yaml": "name: Sum\nlimits: {time_limit: 0.5}\n",
        "input_validators/check.py": f"{STRICT}sys.exit(42)\n",
    }
    tests = {"sample/1": "3\n1 2 3\n"} | {f"secret/{name}": text for name, text in secret.items()}
    for name, text in tests.items():
        made[f"data/{name}.in"] = text
        made[f"data/{name}.ans"] = f"{sum(map(int, text.split()[1:]))}\n"
    for verdict, codes in {"accepted": accepted, **wrong}.items():
        made |= {f"submissions/{verdict}/{n}.py": code for n, code in enumerate(codes, 1)}
    return put(folder, made | (files or {}))
