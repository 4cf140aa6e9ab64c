def read_int(name, low, high):
    return read_ints(name, 1, low, high)[0]


n = read_int("n", 1, 500)
read_ints("w", n, 1, 1000)
