from itertools import pairwise

jobs = [tuple(map(int, input().split())) for _ in range(int(input()))]
cuts = sorted({cut for first, last in jobs for cut in (first, last + 1)})
pieces = pairwise(cuts)
print(sum(end - start for start, end in pieces if any(a <= start <= b for a, b in jobs)))
