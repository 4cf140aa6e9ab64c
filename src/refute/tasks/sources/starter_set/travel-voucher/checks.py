def find(leader, v):
    while leader[v] != v:
        leader[v] = leader[leader[v]]
        v = leader[v]
    return v


def join(leader, u, v):
    u, v = find(leader, u), find(leader, v)
    leader[u] = v
    return u != v


n, m = read_ints("n and m", 2, 1, 200_000)
require(2 <= n <= 100_000, "n must be from 2 to 100000")
require(m >= n - 1, "m must be at least n - 1")
leader = list(range(n + 1))
parts = n
for _ in range(m):
    u, v, w = read_ints("u, v and w", 3, 1, 10**9)
    require(u <= n and v <= n and u != v, "u and v must be different towns from 1 to n")
    parts -= join(leader, u, v)
require(parts == 1, "the towns are not connected")
