def read_int(name, low, high):
    return read_ints(name, 1, low, high)[0]


for _ in range(read_int("t", 1, 1000)):
    n, a, b = read_ints("n, a and b", 3, 1, 10**9)
    require(2 <= a < b <= 1000, "2 <= a < b <= 1000 must hold")
