def read_int(name, low, high):
    return read_ints(name, 1, low, high)[0]


total = 0
for _ in range(read_int("t", 1, 10_000)):
    n = read_int("n", 1, 200_000)
    total += n
    require(total <= 200_000, "the sum of n is over 200000")
    require(any(read_ints("a", n, 0, 10**9)), "there must be at least one match")
