def read_int(name, low, high):
    return read_ints(name, 1, low, high)[0]


total = 0
for _ in range(read_int("t", 1, 10_000)):
    for _ in range(read_int("n", 1, 200_000)):
        piece = read_line()
        require(re.fullmatch("[()]+", piece), "expected a non-empty string of round brackets")
        total += len(piece)
        require(total <= 500_000, "the total length is over 500000")
