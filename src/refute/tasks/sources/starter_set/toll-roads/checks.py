def read_int(name, low, high):
    return read_ints(name, 1, low, high)[0]


def find(leader, v):
    while leader[v] != v:
        leader[v] = leader[leader[v]]
        v = leader[v]
    return v


def join(leader, u, v):
    u, v = find(leader, u), find(leader, v)
    leader[u] = v
    return u != v


n = read_int("n", 2, 200_000)
leader = list(range(n + 1))
for _ in range(n - 1):
    u, v, w = read_ints("u, v and w", 3, 1, 10**6)
    require(u <= n and v <= n, "u and v must be at most n")
    require(join(leader, u, v), "the roads do not form a tree")
