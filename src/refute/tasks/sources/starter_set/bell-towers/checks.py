def read_int(name, low, high):
    return read_ints(name, 1, low, high)[0]


for _ in range(read_int("t", 1, 10_000)):
    n, *periods = read_ints("n, a, b and c", 4, 1, 10**18)
    require(max(periods) <= 10**9, "a, b and c must be at most 1000000000")
