def read_int(name, low, high):
    return read_ints(name, 1, low, high)[0]


for _ in range(read_int("t", 1, 10_000)):
    points = read_ints("the coordinates", 6, -(10**6), 10**6)
    require(points[:2] != points[2:4], "A and B must differ")
