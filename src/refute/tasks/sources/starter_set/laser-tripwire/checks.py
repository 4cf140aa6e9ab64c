def read_int(name, low, high):
    return read_ints(name, 1, low, high)[0]


for _ in range(2 * read_int("t", 1, 10_000)):
    ends = read_ints("the coordinates", 4, -(10**5), 10**5)
    require(ends[:2] != ends[2:], "the ends of a segment must differ")
