def read_int(name, low, high):
    return read_ints(name, 1, low, high)[0]


total = 0
for _ in range(read_int("t", 1, 10_000)):
    beads = read_line()
    require(re.fullmatch("[a-t]+", beads), "expected a non-empty string of the letters a to t")
    total += len(beads)
    require(total <= 500_000, "the total length is over 500000")
