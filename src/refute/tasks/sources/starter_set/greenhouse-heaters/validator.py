"""Exits with status 0 if standard input is a valid test, and otherwise says why it is not."""

import re
import sys

INTEGER = re.compile("0|-?[1-9][0-9]{0,18}")

lines = sys.stdin.buffer.read().decode("latin-1").split("\n")
position = 0


def require(condition, message):
    if not condition:
        sys.exit(f"line {position}: {message}")


def read_line():
    global position
    position += 1
    require(position < len(lines), "the line is missing, or has no line feed at its end")
    return lines[position - 1]


def read_ints(name, count, low, high):
    tokens = read_line().split(" ")
    require(all(map(INTEGER.fullmatch, tokens)), "expected plain integers and single spaces")
    require(len(tokens) == count, f"expected {count} value(s) for {name}, found {len(tokens)}")
    values = list(map(int, tokens))
    require(low <= min(values) and max(values) <= high, f"{name} must be from {low} to {high}")
    return values


n, q = read_ints("n and q", 2, 1, 200_000)
reports = 0
for _ in range(q):
    size = 4 if lines[position].startswith("1 ") else 3
    kind, left, right, *_ = read_ints("a command", size, 0, 10**6)
    require(kind in (1, 2), "a command must start with 1 or 2")
    require(1 <= left <= right <= n, "1 <= l <= r <= n must hold")
    reports += kind == 2
require(reports > 0, "at least one command must be of the second kind")
require(lines[position:] == [""], "the input must end after this line")
