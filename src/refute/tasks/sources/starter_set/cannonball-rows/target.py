import math

t = int(input())
for _ in range(t):
    n = int(input())
    rows = (math.sqrt(8 * n + 1) - 1) / 2
    print(math.floor(rows))
