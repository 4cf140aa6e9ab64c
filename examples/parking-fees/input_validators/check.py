import re
import sys

lines = re.fullmatch(r"([1-9]\d*)\n(\S+(?: \S+)*)\n", sys.stdin.read())
assert lines
n, days = int(lines[1]), lines[2].split()
assert 1 <= n <= 1000 and len(days) == n
assert all(day == str(int(day)) and -100 <= int(day) <= 100 for day in days)
sys.exit(42)
