input()
best = run = 0
for coins in map(int, input().split()):
    run = max(run + coins, 0)
    best = max(best, run)
print(best)
