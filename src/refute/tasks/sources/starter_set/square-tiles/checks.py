def read_int(name, low, high):
    return read_ints(name, 1, low, high)[0]


for _ in range(read_int("t", 1, 100)):
    read_int("n", 1, 10**18)
