input()
days = list(map(int, input().split()))
best, run = days[0], 0
for coins in days[:-1]:
    run = max(run, 0) + coins
    best = max(best, run)
print(best)
