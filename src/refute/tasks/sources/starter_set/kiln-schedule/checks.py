def read_int(name, low, high):
    return read_ints(name, 1, low, high)[0]


for _ in range(read_int("n", 1, 200_000)):
    read_ints("p and d", 2, 1, 10**9)
