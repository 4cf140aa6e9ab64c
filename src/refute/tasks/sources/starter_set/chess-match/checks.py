def read_int(name, low, high):
    return read_ints(name, 1, low, high)[0]


total = 0
for _ in range(read_int("t", 1, 10_000)):
    n = read_int("n", 1, 200_000)
    total += n
    require(total <= 200_000, "the sum of n is over 200000")
    read_ints("a", n, 1, 10**9)
    read_ints("b", n, 1, 10**9)
