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


def find(leader, v):
    while leader[v] != v:
        leader[v] = leader[leader[v]]
        v = leader[v]
    return v


def join(leader, u, v):
    u, v = find(leader, u), find(leader, v)
    leader[u] = v
    return u != v


n, m = read_ints("n and m", 2, 1, 200_000)
require(2 <= n <= 100_000, "n must be from 2 to 100000")
require(m >= n - 1, "m must be at least n - 1")
leader = list(range(n + 1))
parts = n
for _ in range(m):
    u, v, w = read_ints("u, v and w", 3, 1, 10**9)
    require(u <= n and v <= n and u != v, "u and v must be different towns from 1 to n")
    parts -= join(leader, u, v)
require(parts == 1, "the towns are not connected")
require(lines[position:] == [""], "the input must end after this line")
