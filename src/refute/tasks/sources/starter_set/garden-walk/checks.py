def read_int(name, low, high):
    return read_ints(name, 1, low, high)[0]


total = 0
for _ in range(read_int("t", 1, 10_000)):
    n, m = read_ints("n and m", 2, 1, 1000)
    total += n * m
    require(total <= 10**6, "the sum of n * m is over 1000000")
    rows = []
    for _ in range(n):
        row = read_line()
        require(len(row) == m and not row.strip(".#"), "expected m characters, each . or #")
        rows.append(row)
    require(rows[0][0] == rows[-1][-1] == ".", "the gate and the tea house must be gravel")
