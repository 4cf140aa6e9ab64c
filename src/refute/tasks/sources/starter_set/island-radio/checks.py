def read_int(name, low, high):
    return read_ints(name, 1, low, high)[0]


total_n = total_m = 0
for _ in range(read_int("t", 1, 10_000)):
    n, m = read_ints("n and m", 2, 0, 200_000)
    require(n >= 1, "n must be at least 1")
    total_n += n
    total_m += m
    require(total_n <= 200_000, "the sum of n is over 200000")
    require(total_m <= 200_000, "the sum of m is over 200000")
    seen = set()
    for _ in range(m):
        u, v = sorted(read_ints("u and v", 2, 1, n))
        require(u != v, "u and v must differ")
        require((u, v) not in seen, "this pair is listed twice")
        seen.add((u, v))
