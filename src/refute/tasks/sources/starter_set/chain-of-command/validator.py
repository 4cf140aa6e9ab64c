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
require(n >= 2, "n must be at least 2")
superiors = read_ints("p", n - 1, 1, n)
require(all(p < i for i, p in enumerate(superiors, 2)), "each p_i must be less than i")
for _ in range(q):
    read_ints("v and k", 2, 1, n)
require(lines[position:] == [""], "the input must end after this line")
