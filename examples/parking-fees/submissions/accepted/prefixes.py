from itertools import accumulate

input()
sums = [0, *accumulate(map(int, input().split()))]
lows = list(accumulate(sums, min))
print(max(sums[day + 1] - lows[day] for day in range(len(sums) - 1)))
