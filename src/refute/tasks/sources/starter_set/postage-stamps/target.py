def solve(n, a, b):
    most = n // b
    best = n
    for big in range(max(0, most - 100), most + 1):
        rest = n - big * b
        best = min(best, big + rest // a + rest % a)
    return best


for _ in range(int(input())):
    n, a, b = map(int, input().split())
    print(solve(n, a, b))
