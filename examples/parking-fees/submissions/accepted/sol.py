input()
best, run = -100, 0
for coins in map(int, input().split()):
    run = max(run, 0) + coins
    best = max(best, run)
print(best)
