from itertools import combinations
from math import lcm

for _ in range(int(input())):
    n, *periods = map(int, input().split())
    quiet = n
    for size in (1, 2, 3):
        for towers in combinations(periods, size):
            quiet += (-1) ** size * (n // lcm(*towers))
    print(quiet)
