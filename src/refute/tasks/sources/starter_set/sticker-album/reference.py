from math import expm1, log1p

for _ in range(int(input())):
    n, m = map(int, input().split())
    expected = 1.0 if m == 1 else -m * expm1(n * log1p(-1 / m))
    print(f"{expected:.9f}")
