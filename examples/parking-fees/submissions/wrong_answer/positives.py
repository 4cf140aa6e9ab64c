input()
days = list(map(int, input().split()))
print(sum(coins for coins in days if coins > 0) or max(days))
