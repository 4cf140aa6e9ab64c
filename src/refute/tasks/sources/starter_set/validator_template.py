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


# CHECKS
require(lines[position:] == [""], "the input must end after this line")
