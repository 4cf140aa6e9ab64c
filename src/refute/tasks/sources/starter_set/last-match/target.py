import sys

input = sys.stdin.readline

for _ in range(int(input())):
    n = int(input())
    a = list(map(int, input().split()))
    x = 0
    for v in a:
        x ^= v
    first = n % 2 == 0 if max(a) == 1 else x != 0
    print("Mira" if first else "Oleg")
